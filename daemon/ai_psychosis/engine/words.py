"""Count the signals of a prompt or a reply, whether they come with it or later."""

from ..signals import COUNTED, USER_INFO
from . import turns
from .events import Reply, ReplyReading, Words
from .moment import Moment
from .state import Session, Turn

USER_INFO_RANK = (None, *reversed(USER_INFO))


def count_prompt(now: Moment, prompt: Words) -> None:
    session = now.session
    _count_flags(session, prompt.flags)
    session.domains = sorted({*session.domains, *prompt.domains})
    if prompt.domains:
        day = session.on(prompt.local_day)
        day.domains = sorted({*day.domains, *prompt.domains})
    session.read_by_model |= prompt.read_by_model
    session.user_info = max(session.user_info, prompt.user_info, key=USER_INFO_RANK.index)
    if session.turn and session.last_prompt_at == prompt.at:
        session.turn.after_bare_pushback = prompt.bare_pushback
    _add_remark(now, prompt)


def count_reply(session: Session, reply: Reply) -> bool:
    """False if it answers a notification, a wake-up or another hook, and not the person."""
    session.wake_ups = reply.wake_ups
    turn, session.turn = session.turn, None
    if turn is None:
        return False
    session.replies += 1
    session.last_turn, turn.ended_at = turn, reply.at
    found = turns.signals_of(reply.flags, reply.claims_tests_pass, turn, session)
    session.last_reply_signals = _count_flags(session, found)
    session.last_claim_gap = turns.gap_behind_claim(reply.flags, reply.claims_tests_pass, turn)
    return True


def count_reply_reading(session: Session, reading: ReplyReading) -> None:
    """What it adds is always counted, but it is mentioned only while that reply is the last."""
    last = session.last_turn
    turn = last if last and last.ended_at == reading.at else Turn()
    before = turns.signals_of(tuple(reading.given), False, turn, session)
    found = turns.signals_of(reading.flags, False, turn, session)
    is_last = turn is last and not session.turn
    known = {*before, *(session.last_reply_signals if is_last else ())}
    added = _count_flags(session, tuple(name for name in found if name not in known))
    if added and is_last:
        had_line = turns.has_line(session.last_reply_signals)
        session.last_reply_signals += added
        session.last_claim_gap = session.last_claim_gap or turns.gap_behind_claim(
            found, False, turn
        )
        session.owes_line_about_reply = not had_line


def _count_flags(session: Session, flags: tuple[str, ...]) -> tuple[str, ...]:
    """Count those that may be stored, and return them."""
    counted = tuple(flag for flag in flags if flag in COUNTED)
    for flag in counted:
        session.signals[flag] = session.count(flag) + 1
    return counted


def _add_remark(now: Moment, prompt: Words) -> None:
    session, found = now.session, [*now.session.drift.items(), *filter(None, [prompt.hint])]
    session.drift = {}
    for remarks in (session.remarks, now.remarks):
        remarks.forget_old(now.day)
    for category, strength in found:
        session.remarks.add(now.day, category, strength)
        if "drift" not in now.settings.disable:  # nothing else would use it
            now.remarks.add(now.day, category, strength)
