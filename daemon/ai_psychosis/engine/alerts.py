"""When each alert is due.

An alert is one row of `RULES`, and its words are in `wording`. A row's `check` looks at a moment
and says whether the alert holds, at which level and on what facts. `due` then applies what all
rows share: `disable`, the snooze and the cooldowns. Every row is judged before any is noted as
given, so alerts on one event do not hold each other back.
"""

from collections.abc import Callable

from msgspec import Struct

from .events import Event, Prompt, Start, ToolCall
from .settings import AMBIENT, EXPLICIT, Settings
from .state import STAKES, Cooldown, Person, Session

CRISIS = "crisis"  # has no row: it needs no state, and must leave none
NIGHTS_REMEMBERED = 6
FATIGUE_GAP_S = 3600
LOW_EDIT_MIN_CALLS = 20
LOW_EDIT_MIN_ACTIVE_S = 30 * 60
SYCOPHANCY_PRONE = frozenset({"relationship", "spirituality"})

Thresholds = dict[str, float]


class Moment(Struct, frozen=True):
    """An event, and the state with that event already counted."""

    event: Event
    session: Session
    person: Person
    settings: Settings

    def carries(self, flag: str) -> bool:
        return isinstance(self.event, Prompt) and flag in self.event.flags

    @property
    def night(self) -> int | None:
        """The day on which this night began, if it is night."""
        minute = self.event.local_minute
        if not self.settings.is_night(minute):
            return None
        return self.event.local_day - (minute < self.settings.night[0])


class Finding(Struct, frozen=True):
    level: str
    count: float = 0  # the number that the wording quotes
    occasion: str | None = None  # a pace alert goes out once a level on each occasion


class Alert(Struct, frozen=True):
    id: str
    level: str
    count: float = 0


class Rule(Struct, frozen=True):
    check: Callable[[Moment, Thresholds], Finding | None]
    on: tuple[type[Event], ...]
    thresholds: Thresholds = {}
    pace: bool = False


def _reached(count: float, thresholds: Thresholds, occasion: str | None = None) -> Finding | None:
    for level in (EXPLICIT, AMBIENT):
        if level in thresholds and count >= thresholds[level]:
            return Finding(level, count, occasion)
    return None


def _exceeded(count: float, thresholds: Thresholds) -> str | None:
    return next((level for level in (EXPLICIT, AMBIENT) if count > thresholds[level]), None)


def _weighted(base: float, session: Session) -> int:
    return max(1, int(base / max((STAKES.get(name, 1) for name in session.domains), default=1)))


def _duration(now: Moment, thresholds: Thresholds) -> Finding | None:
    sitting = now.person.sitting
    if not sitting or not (level := _exceeded(sitting.minutes, thresholds)):
        return None
    # Rounded up, since a round is passed only once it is exceeded.
    rounds = -(-sitting.minutes // thresholds[EXPLICIT]) if level == EXPLICIT else 0
    return Finding(level, sitting.minutes, f"{sitting.start:.0f}+{rounds:.0f}")


def _daily_sessions(now: Moment, thresholds: Thresholds) -> Finding | None:
    count = now.person.sessions_today + isinstance(now.event, Start)
    level = _exceeded(count, thresholds)
    return Finding(level, count, str(now.event.local_day)) if level else None


def _late_night(now: Moment, _: Thresholds) -> Finding | None:
    night, person = now.night, now.person
    if night is None or any(
        person.occasions.get(f"late_night/{level}") == str(night) for level in (AMBIENT, EXPLICIT)
    ):
        return None
    before = range(night - NIGHTS_REMEMBERED, night)
    earlier = sum(other in before for other in person.prompt_nights)
    told = person.occasions.get(f"late_night/{EXPLICIT}") in [str(other) for other in before]
    return Finding(EXPLICIT if earlier and not told else AMBIENT, earlier, str(night))


def _burst(now: Moment, thresholds: Thresholds) -> Finding | None:
    return _reached(now.session.burst, thresholds, str(now.event.local_day))


def _fatigue(now: Moment, _: Thresholds) -> Finding | None:
    return Finding(EXPLICIT) if now.carries("fatigue") else None


def _counted(flag: str) -> Callable[[Moment, Thresholds], Finding | None]:
    def check(now: Moment, thresholds: Thresholds) -> Finding | None:
        return _reached(now.session.count(flag), thresholds) if now.carries(flag) else None

    return check


def _valseek(now: Moment, thresholds: Thresholds) -> Finding | None:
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


def _pushback(now: Moment, thresholds: Thresholds) -> Finding | None:
    session = now.session
    if not (isinstance(now.event, Prompt) and now.event.bare_pushback):
        return None
    if SYCOPHANCY_PRONE.intersection(session.domains):
        thresholds = {AMBIENT: _weighted(thresholds[AMBIENT], session)}
    elif session.high_stakes or "professional" in session.domains:
        return None  # here, pushing back is standing up for oneself
    return _reached(session.count("pushback"), thresholds)


def _isolation(now: Moment, thresholds: Thresholds) -> Finding | None:
    if not now.session.isolated or "isolation" in now.session.cooldowns:
        return None
    return _reached(now.session.prompts, thresholds)


def _isolation_sustained(now: Moment, thresholds: Thresholds) -> Finding | None:
    return _reached(now.person.isolated_sessions, thresholds)


def _sycophancy(now: Moment, thresholds: Thresholds) -> Finding | None:
    signal = now.session.last_reply_signal
    if signal == "reversal":
        return Finding(AMBIENT)
    return _reached(now.session.count(signal), thresholds) if signal else None


def _low_edit_ratio(now: Moment, thresholds: Thresholds) -> Finding | None:
    event, session = now.event, now.session
    holds = (
        isinstance(event, ToolCall)
        and not (event.by_subagent or event.in_plan_mode)
        and session.tool_calls >= LOW_EDIT_MIN_CALLS
        and session.active_s >= LOW_EDIT_MIN_ACTIVE_S
        and session.edit_percent < thresholds[AMBIENT]
        and "low_edit_ratio" not in session.cooldowns
    )
    return Finding(AMBIENT, session.tool_calls) if holds else None


RULES = {
    "duration": Rule(_duration, (Prompt,), {AMBIENT: 90, EXPLICIT: 180}, pace=True),
    "daily_sessions": Rule(_daily_sessions, (Start, Prompt), {AMBIENT: 6, EXPLICIT: 10}, pace=True),
    "late_night": Rule(_late_night, (Start, Prompt), pace=True),
    "burst": Rule(_burst, (Prompt,), {AMBIENT: 5, EXPLICIT: 10}, pace=True),
    "fatigue": Rule(_fatigue, (Prompt,), pace=True),
    "dependency": Rule(_counted("dependency"), (Prompt,), {AMBIENT: 2, EXPLICIT: 5}),
    "escalation": Rule(_counted("escalation"), (Prompt,), {AMBIENT: 3}),
    "validation": Rule(_counted("validation"), (Prompt,), {AMBIENT: 3}),
    "valseek": Rule(_valseek, (Prompt,), {AMBIENT: 3}),
    "pushback": Rule(_pushback, (Prompt,), {AMBIENT: 3}),
    "grandiosity": Rule(_counted("grandiosity"), (Prompt,), {AMBIENT: 2, EXPLICIT: 4}),
    "isolation": Rule(_isolation, (Prompt,), {EXPLICIT: 15}),
    "isolation_sustained": Rule(_isolation_sustained, (Start,), {EXPLICIT: 3}),
    "sycophancy": Rule(_sycophancy, (Prompt,), {AMBIENT: 2}),
    "low_edit_ratio": Rule(_low_edit_ratio, (ToolCall,), {AMBIENT: 10}),
}


def thresholds_of(name: str, settings: Settings) -> Thresholds:
    return RULES[name].thresholds | settings.thresholds.get(name, {})


def due(now: Moment) -> list[Alert]:
    """The alerts that go out at this moment. They are noted in the state as given."""
    found = []
    for name, rule in RULES.items():
        if isinstance(now.event, rule.on) and name not in now.settings.disable:
            finding = rule.check(now, thresholds_of(name, now.settings))
            if finding and not _held_back(name, finding, now):
                found.append((name, finding))
    for name, finding in found:
        _note_given(name, finding, now)
    return [Alert(name, finding.level, finding.count) for name, finding in found]


def _within(seconds: float, since: float | None, now: Moment) -> bool:
    # abs: after the clock jumps back, a time in the future must not silence alerts for good.
    return since is not None and abs(now.event.at - since) < seconds


def _cooling(cooldown: Cooldown, level: str, now: Moment) -> bool:
    since = cooldown.explicit_at if level == EXPLICIT else cooldown.any_at
    return _within(now.settings.cooldown_s(level), since, now)


def _held_back(name: str, finding: Finding, now: Moment) -> bool:
    person = now.person
    if not RULES[name].pace:
        return _cooling(now.session.cooldowns.get(name, Cooldown()), finding.level, now)
    if now.event.at < person.snoozed_until:
        return True
    if name == "fatigue":
        return _within(FATIGUE_GAP_S, person.fatigue_at, now)
    repeated = person.occasions.get(f"{name}/{finding.level}") == finding.occasion
    return repeated or _cooling(person.pace, finding.level, now)


def _note_given(name: str, finding: Finding, now: Moment) -> None:
    person, at = now.person, now.event.at
    cooldowns = now.session.cooldowns
    cooldown = person.pace if RULES[name].pace else cooldowns.setdefault(name, Cooldown())
    cooldown.any_at = at
    if finding.level == EXPLICIT:
        cooldown.explicit_at = at
    if finding.occasion:
        person.occasions[f"{name}/{finding.level}"] = finding.occasion
    if name == "fatigue":
        person.fatigue_at = at
    elif name == "isolation_sustained":
        person.isolated_sessions = 0
