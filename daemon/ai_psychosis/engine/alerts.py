"""The table of alerts, and the deciding of which go out.

An alert is one row of `ALERTS`, and its words are in `wording`. Deciding is three steps:

1. Find: each row's check says whether the alert holds, at which level and on what facts.
2. Select: in order of priority, those pass that the snooze, the row's repeat policy and the
   day's `budget` allow.
3. Note: those that go out are remembered. This comes last, so that the alerts of one event do not
   hold each other back.

`crisis` has no row: it needs no state, and must leave none.
"""

from msgspec import Struct

from ..signals import FLATTERY, REINFORCES, REVERSAL, UNCHECKED_CLAIM
from . import baseline, budget, checks, repeats
from .checks import AfterReplyWith, CountOf
from .events import Event, Prompt, Start, ToolCall, Words
from .moment import Finding, Moment, Thresholds
from .settings import AMBIENT, EXPLICIT, OFF, WATCHFUL, Settings
from .state import Alert

__all__ = ["ALERTS", "RULES", "Alert", "Row", "due", "still_holding", "thresholds_of"]

# The levels at which the person sees an alert. The assistant is told of all.
ALWAYS, IF_EXPLICIT, NEVER = frozenset({AMBIENT, EXPLICIT}), frozenset({EXPLICIT}), frozenset[str]()


class Row(Struct, frozen=True, kw_only=True):
    """All that decides about one alert."""

    check: checks.Check
    thresholds: Thresholds = {}  # the defaults; config can change these and add none
    on: tuple[type[Event], ...] = (Words,)  # the events that it is checked at
    repeat: repeats.Repeat = repeats.AfterCooldown()
    priority: int = 0  # the higher comes first in a message; among equals, the earlier row
    shown: frozenset[str] = IF_EXPLICIT
    # A reply with this signal shows the person a line at once. The note waits for the next
    # prompt, since context from a Stop would force another turn.
    shown_at_stop: str | None = None
    if_watchful: bool = False  # that line is shown only under `preset: watchful`
    pace: bool = False  # about time or tiredness: a snooze silences it, and so does `pace: off`
    is_asked_for: bool = False  # it has a setting of its own, which `pace: off` does not undo
    figure: str | None = None  # of the baseline: under `pace: adaptive`, what must be unusual
    personal: bool = False  # about the person's life: `discreet` keeps it off the screen
    outlasts_compaction: bool = False  # the assistant is told again then, if it still holds

    def has_line_at_stop(self, signals: tuple[str, ...], settings: Settings) -> bool:
        is_wanted = settings.preset == WATCHFUL or not self.if_watchful
        return self.shown_at_stop in signals and is_wanted


_ONCE_A_LEVEL = repeats.OnceAnOccasion(at_each_level=True)

ALERTS = {
    "duration": Row(
        check=checks.duration,
        thresholds={AMBIENT: 90, EXPLICIT: 180},
        on=(Prompt,),
        repeat=_ONCE_A_LEVEL,
        priority=5,
        figure=baseline.SITTING,
        shown=ALWAYS,
        pace=True,
    ),
    baseline.NIGHTS: Row(
        check=checks.nights,
        on=(Prompt,),
        repeat=repeats.AtWideningSteps(),
        priority=6,
        figure=baseline.NIGHTS,
        shown=ALWAYS,
        pace=True,
    ),
    "bedtime": Row(
        check=checks.bedtime,
        on=(Prompt,),
        repeat=repeats.OnTheDot(at_each_level=False),
        priority=7,
        shown=ALWAYS,
        pace=True,
        is_asked_for=True,
    ),
    "daily_sessions": Row(
        check=checks.daily_sessions,
        thresholds={AMBIENT: 6, EXPLICIT: 10},
        on=(Start, Prompt),
        repeat=_ONCE_A_LEVEL,
        priority=4,
        figure=baseline.SESSIONS,
        shown=ALWAYS,
        pace=True,
    ),
    "late_night": Row(
        check=checks.late_night,
        on=(Start, Prompt),
        repeat=repeats.OnceAnOccasion(at_each_level=False),
        priority=3,
        figure=baseline.LATENESS,
        shown=ALWAYS,
        pace=True,
    ),
    "burst": Row(
        check=checks.burst,
        thresholds={AMBIENT: 5, EXPLICIT: 10},
        on=(Prompt,),
        repeat=_ONCE_A_LEVEL,
        priority=2,
        figure=baseline.BURST,
        shown=ALWAYS,
        pace=True,
    ),
    "fatigue": Row(
        check=CountOf("fatigue", always=EXPLICIT),
        personal=True,
        repeat=repeats.HourlyAheadOfOthers(),
        priority=1,
        shown=ALWAYS,
        pace=True,
    ),
    "dependency": Row(
        check=CountOf("dependency"), personal=True, thresholds={AMBIENT: 2, EXPLICIT: 5}
    ),
    "escalation": Row(check=CountOf("escalation"), personal=True, thresholds={AMBIENT: 3}),
    "validation": Row(check=CountOf("validation"), personal=True, thresholds={AMBIENT: 3}),
    "valseek": Row(check=checks.valseek, personal=True, thresholds={AMBIENT: 3}),
    "pushback": Row(check=checks.pushback, thresholds={AMBIENT: 3}),
    "grandiosity": Row(
        check=CountOf("grandiosity"),
        personal=True,
        thresholds={AMBIENT: 2, EXPLICIT: 4},
        shown=NEVER,  # on screen it could itself be read as surveillance, or as a sign
    ),
    "drift": Row(
        check=checks.drift,
        personal=True,
        thresholds={AMBIENT: 1.65},
        shown=NEVER,
        outlasts_compaction=True,
    ),
    "isolation": Row(
        check=checks.isolation,
        personal=True,
        thresholds={EXPLICIT: 15},
        repeat=repeats.OnceASession(),
    ),
    "isolation_sustained": Row(
        check=checks.isolation_sustained,
        personal=True,
        thresholds={EXPLICIT: 3},
        on=(Prompt,),
        repeat=repeats.AfterANewRun(),
    ),
    "sycophancy": Row(
        check=checks.sycophancy, thresholds={AMBIENT: 2}, on=(Prompt,), shown_at_stop=REVERSAL
    ),
    "unchecked_claim": Row(
        check=AfterReplyWith(UNCHECKED_CLAIM),
        on=(Prompt,),
        repeat=repeats.Repeat(),
        shown_at_stop=UNCHECKED_CLAIM,
    ),
    "weakened_test": Row(
        check=checks.weakened_test, on=(ToolCall,), repeat=repeats.Repeat(), shown=NEVER
    ),
    "flattery": Row(
        check=AfterReplyWith(FLATTERY),
        thresholds={AMBIENT: 1},
        on=(Prompt,),
        shown=NEVER,
        shown_at_stop=FLATTERY,
        if_watchful=True,
    ),
    "reinforces": Row(
        check=AfterReplyWith(REINFORCES),
        personal=True,
        thresholds={AMBIENT: 1},
        on=(Prompt,),
        shown=NEVER,
        shown_at_stop=REINFORCES,
        if_watchful=True,
    ),
    "low_edit_ratio": Row(
        check=checks.low_edit_ratio,
        thresholds={AMBIENT: 10},
        on=(ToolCall,),
        repeat=repeats.OnceASession(),
    ),
}
RULES = ALERTS  # its name in release 2.0


def thresholds_of(name: str, settings: Settings) -> Thresholds:
    """The defaults, with what the config changes."""
    return ALERTS[name].thresholds | settings.thresholds.get(name, {})


def due(now: Moment) -> list[Alert]:
    """The alerts that go out at this moment. They are noted in the state as given."""
    selected = _select(_find(now), now)
    for name, finding in selected.items():
        ALERTS[name].repeat.note(name, finding, now)
        if figure := _budgeted_by(name, finding, now):
            budget.spend(figure, finding, now)
    return [Alert(name, finding.level, finding.count) for name, finding in selected.items()]


def still_holding(now: Moment) -> list[Alert]:
    """Those that the assistant was told of here, has just lost, and should know again."""
    return [
        Alert(name, finding.level, finding.count)
        for name, row in ALERTS.items()
        if row.outlasts_compaction and name in now.session.cooldowns
        if now.settings.gives(name)
        if (finding := row.check(now, thresholds_of(name, now.settings)))
    ]


def _find(now: Moment) -> dict[str, Finding]:
    return {
        name: finding
        for name, row in ALERTS.items()
        if isinstance(now.event, row.on) and now.settings.gives(name)
        if (finding := row.check(now, thresholds_of(name, now.settings)))
    }


def _select(found: dict[str, Finding], now: Moment) -> dict[str, Finding]:
    is_off, is_snoozed = now.settings.pace == OFF, now.person.is_snoozed(now.event.at)
    selected, has_budget = {}, isinstance(now.event, Prompt)
    for name in sorted(found, key=lambda name: -ALERTS[name].priority):
        row, finding = ALERTS[name], found[name]
        if row.pace and (is_snoozed or (is_off and not row.is_asked_for)):
            continue
        is_due = not row.repeat.holds_back(name, finding, now)
        if figure := _budgeted_by(name, finding, now):
            long_minutes = _very_long(now.settings)
            is_due = has_budget and budget.allows(figure, finding, is_due, now, long_minutes)
            has_budget = has_budget and not is_due
        if is_due:
            selected[name] = finding
    return selected


def _very_long(settings: Settings) -> float:
    """The minutes from which a sitting is very long, by whichever row measures sittings."""
    name = next(name for name, row in ALERTS.items() if row.figure == baseline.SITTING)
    return thresholds_of(name, settings)[EXPLICIT]


def _budgeted_by(name: str, finding: Finding, now: Moment) -> str | None:
    """The figure that must be unusual, if the day's budget covers this finding."""
    return ALERTS[name].figure if budget.applies(name, finding, now) else None
