"""Count the signals of a prompt or a reply, whether they come with it or later."""

from ..signals import COUNTED, USER_INFO
from . import claiming, turns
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
    # A late reading may come after its turn has ended, but before that of the turn's reply.
    if (turn := session.turn or session.last_turn) and session.last_prompt_at == prompt.at:
        turn.after_bare_pushback = prompt.only_doubts and (prompt.bare_pushback or turn.may_dispute)
    _add_remark(now, prompt)


def count_reply(session: Session, reply: Reply) -> tuple[str, ...]:
    """Its signals. Of a reply to a notice, a wake-up or another hook, only the claims count."""
    session.wake_ups, session.last_reply_asked = reply.wake_ups, reply.asks
    turn, session.turn = session.turn, None
    found = claiming.weigh(session, reply)
    if turn:
        session.replies += 1
        session.last_turn, turn.ended_at = turn, reply.at
        turn.counted = turns.signals_of(reply.flags, reply.clues, turn, session)
        found += turn.counted
    return _count_flags(session, found)


def count_reply_reading(session: Session, reading: ReplyReading) -> None:
    """What it adds is always counted, but it is mentioned only while that reply is the last."""
    last = session.last_turn
    turn = last if last and last.ended_at == reading.at else Turn()
    before = turn.counted if turn is last else tuple(reading.given)
    found = turns.signals_of(reading.flags, reading.clues, turn, session)
    added = _count_flags(session, tuple(name for name in found if name not in before))
    if turn is last and not session.turn:
        session.last_reply_signals += added
        session.unshown_signals += added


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
        if now.settings.gives("drift"):  # nothing else would use it
            now.remarks.add(now.day, category, strength)
