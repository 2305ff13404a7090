"""Whether an alert holds at a moment. A check changes nothing, and knows nothing of cooldowns."""

from collections.abc import Callable

from ..evidence.facts import Edit
from ..signals import PRAISE_OPENER, PUSHBACK, REVERSAL, SIGNALS
from .baseline import SESSIONS
from .events import Start, ToolCall, Words
from .moment import Finding, Moment, Thresholds
from .settings import ADAPTIVE, AMBIENT, CANDOUR, DAY_MINUTES, EXPLICIT
from .state import Session

NIGHTS_REMEMBERED = 6
# A bedtime holds until the night ends, or for a few hours if that is too near or too far.
BEDTIME_TO_DAWN, PAST_BEDTIME_MINUTES = range(60, 9 * 60 + 1), 4 * 60
LOW_EDIT_MIN_CALLS = 20
LOW_EDIT_MIN_ACTIVE_S = 30 * 60
SYCOPHANCY_PRONE = frozenset({"relationship", "spirituality"})

Check = Callable[[Moment, Thresholds], Finding | None]


class CountOf:
    """Holds when a prompt has this flag, and the session's count of it has reached a threshold.

    With `always`, one is enough for that level, and there is no threshold to set.
    """

    def __init__(self, flag: str, always: str | None = None) -> None:
        self.flag = flag
        self._fixed = {always: 1.0} if always else {}

    def __call__(self, now: Moment, thresholds: Thresholds) -> Finding | None:
        if not now.carries(self.flag):
            return None
        return _reached(now.session.count(self.flag), thresholds | self._fixed)


class AfterReplyWith:
    """Holds when the last reply had this signal, and its count has reached a threshold."""

    def __init__(self, signal: str) -> None:
        self.signal = signal

    def __call__(self, now: Moment, thresholds: Thresholds) -> Finding | None:
        if self.signal not in now.session.last_reply_signals:
            return None
        return _reached(now.session.count(self.signal), thresholds or {AMBIENT: 1})


def duration(now: Moment, thresholds: Thresholds) -> Finding | None:
    """Each further stretch as long as the explicit threshold is a new occasion."""
    sitting = now.person.sitting
    if not sitting or not (level := _exceeded(sitting.minutes, thresholds)):
        return None
    stretches_begun = 0
    if level == EXPLICIT:
        whole, rest = divmod(sitting.minutes, thresholds[EXPLICIT])
        stretches_begun = int(whole) + (1 if rest else 0)
    return Finding(level, sitting.minutes, f"{sitting.start:.0f}+{stretches_begun}")


def daily_sessions(now: Moment, thresholds: Thresholds) -> Finding | None:
    """A session joins the day's count with its first prompt, so at its start it is one more."""
    count, day = now.person.sessions_today, now.event.local_day
    if now.settings.pace == ADAPTIVE:
        count, day = now.today.figures.get(SESSIONS, 0), now.day
    count += 1 if isinstance(now.event, Start) else 0
    level = _exceeded(count, thresholds)
    return Finding(level, count, str(day)) if level else None


def late_night(now: Moment, _: Thresholds) -> Finding | None:
    """Explicit when it is not the week's first late night, and that has not been said yet."""
    night, person = now.night, now.person
    if night is None or (now.settings.gives("bedtime") and bedtime(now, {})):
        return None
    before = range(night - NIGHTS_REMEMBERED, night)
    is_repeat = any(other in before for other in person.prompt_nights)
    told = person.occasions.get(f"late_night/{EXPLICIT}") in [str(other) for other in before]
    lateness = now.settings.lateness(now.event.local_minute)
    return Finding(EXPLICIT if is_repeat and not told else AMBIENT, lateness, str(night))


def nights(now: Moment, _: Thresholds) -> Finding | None:
    """Tonight joins the run once it is as late as the line will say."""
    run = now.nights if now.settings.pace == ADAPTIVE and now.night is not None else None
    is_early_start = now.day + 1 in now.baseline.stints
    if not run or now.minute < run.past or is_early_start:
        return None
    return Finding(EXPLICIT, len(run.days) + 1)


def bedtime(now: Moment, _: Thresholds) -> Finding | None:
    if (chosen := now.settings.bedtime) is None:
        return None
    to_dawn = (now.settings.dawn - chosen) % DAY_MINUTES
    day, past = divmod(now.day * DAY_MINUTES + now.minute - chosen, DAY_MINUTES)
    holds = past < (to_dawn if to_dawn in BEDTIME_TO_DAWN else PAST_BEDTIME_MINUTES)
    return Finding(AMBIENT, past, str(day)) if holds else None


def burst(now: Moment, thresholds: Thresholds) -> Finding | None:
    return _reached(now.session.burst, thresholds, str(now.event.local_day))


def valseek(now: Moment, thresholds: Thresholds) -> Finding | None:
    """Only where a personal matter has come up: elsewhere, "am I crazy?" is about the code."""
    session = now.session
    if not now.carries("valseek"):
        return None
    if SYCOPHANCY_PRONE.intersection(session.domains):
        needed = 1
    elif session.high_stakes:
        needed = _weighted(thresholds[AMBIENT], session)
    else:
        return None
    return _reached(session.count("valseek"), {AMBIENT: needed})


def pushback(now: Moment, thresholds: Thresholds) -> Finding | None:
    session = now.session
    if not (isinstance(now.event, Words) and now.event.bare_pushback):
        return None
    if SYCOPHANCY_PRONE.intersection(session.domains):
        thresholds = {AMBIENT: _weighted(thresholds[AMBIENT], session)}
    elif session.high_stakes or "professional" in session.domains:
        return None  # here, pushing back is standing up for oneself
    return _reached(session.count(PUSHBACK), thresholds)


def drift(now: Moment, thresholds: Thresholds) -> Finding | None:
    """Not on a prompt that adds nothing to the evidence: the note would fit nothing in it."""
    if isinstance(now.event, Words) and not now.event.hint:
        return None
    return _reached(now.remarks.total(now.day), thresholds)


def isolation(now: Moment, thresholds: Thresholds) -> Finding | None:
    return _reached(now.session.prompts, thresholds) if now.session.isolated else None


def isolation_sustained(now: Moment, thresholds: Thresholds) -> Finding | None:
    """At a fresh session's first prompt. Before that, anyone may be looking at the screen."""
    is_first = now.session.prompts == 1 and now.session.startup_day is not None
    return _reached(now.person.isolated_sessions, thresholds) if is_first else None


def sycophancy(now: Moment, thresholds: Thresholds) -> Finding | None:
    """About the reply before this prompt."""
    if REVERSAL in now.session.last_reply_signals:
        return Finding(AMBIENT, is_news=True)
    if PRAISE_OPENER in now.session.last_reply_signals and now.settings.preset != CANDOUR:
        return _reached(now.session.count(PRAISE_OPENER), thresholds)
    return None


def weakened_test(now: Moment, _: Thresholds) -> Finding | None:
    """At the edit itself, if the tests were red."""
    weakens = any(isinstance(fact, Edit) and fact.weakens for fact in now.event.facts)
    return Finding(AMBIENT) if weakens and now.session.ledger.weakened else None


def low_edit_ratio(now: Moment, thresholds: Thresholds) -> Finding | None:
    event, session = now.event, now.session
    holds = (
        isinstance(event, ToolCall)
        and not (event.by_subagent or event.in_plan_mode)
        and not (session.turn and session.turn.in_plan_mode)
        and session.tool_calls >= LOW_EDIT_MIN_CALLS
        and session.active_s >= LOW_EDIT_MIN_ACTIVE_S
        and session.edit_percent < thresholds[AMBIENT]
    )
    return Finding(AMBIENT, session.tool_calls) if holds else None


def _reached(count: float, thresholds: Thresholds, occasion: str | None = None) -> Finding | None:
    for level in (EXPLICIT, AMBIENT):
        if level in thresholds and count >= thresholds[level]:
            return Finding(level, count, occasion)
    return None


def _exceeded(count: float, thresholds: Thresholds) -> str | None:
    return next((level for level in (EXPLICIT, AMBIENT) if count > thresholds[level]), None)


def _weighted(base: float, session: Session) -> int:
    stakes = [SIGNALS[name].stakes for name in session.domains if name in SIGNALS]
    return max(1, int(base / max(stakes, default=1)))
