"""`pace: adaptive`: a line about the clock needs an unusual day, and a week gets few of them."""

from .baseline import LATENESS, NIGHTS, SITTING
from .moment import Finding, Moment
from .settings import ADAPTIVE, EXPLICIT

WEEK_S = (7 * 24 + 1) * 3600  # a week with the end of summer time in it is an hour longer
LINES_A_WEEK = 5
# The last lines of the week are kept for what matters most: a record, or a run of nights.
UNUSUAL_A_WEEK, LONG_A_WEEK = 3, 4
FIRST_DAYS = 7
LONG_MARGIN_MINUTES = 30  # a regular day varies by this much
SPACING_MINUTES = 60  # this close to the line about a very long sitting, no other is given


def applies(name: str, finding: Finding, now: Moment) -> bool:
    """A threshold that the person set is taken as it stands."""
    is_theirs = finding.level in now.settings.thresholds.get(name, {})
    return now.settings.pace == ADAPTIVE and not is_theirs


def allows(figure: str, finding: Finding, is_due: bool, now: Moment, long_minutes: float) -> bool:
    """`is_due` is what the alert's repeat policy says. Only a very long sitting is above it."""
    said = sum(now.is_within(WEEK_S, at) for at in now.baseline.said_at)
    if figure == NIGHTS:
        return is_due and said < LINES_A_WEEK
    is_long = _is_long(figure, finding)
    if is_long and _is_said_already(now):
        return False
    if is_long and now.baseline.is_record(now.day, SITTING, finding.count):
        return said < LINES_A_WEEK
    if figure in (SITTING, LATENESS) and _is_in_run(now):
        return False
    if is_long:
        is_usual = now.baseline.is_usual(now.day, SITTING, finding.count - LONG_MARGIN_MINUTES)
        return said < LONG_A_WEEK and not (is_usual or now.today.said_long)
    # The first days' lines come from the thresholds alone, and must not crowd out a true record.
    is_early_record = len(now.baseline.days) <= FIRST_DAYS and now.baseline.record_over_days(
        now.day, figure, finding.count
    )
    has_room = said < UNUSUAL_A_WEEK + bool(is_early_record) and _day_has_room(
        figure, now, long_minutes
    )
    return is_due and has_room and not now.baseline.is_usual(now.day, figure, finding.count)


def spend(figure: str, finding: Finding, now: Moment) -> None:
    baseline = now.baseline
    if _is_long(figure, finding):
        now.today.said_long = True
    else:
        now.today.said_unusual = True
    baseline.said_on = now.event.local_day
    baseline.said_at = [*baseline.said_at, int(now.event.at)][-LINES_A_WEEK:]


def _is_long(figure: str, finding: Finding) -> bool:
    return figure == SITTING and finding.level == EXPLICIT


def _is_said_already(now: Moment) -> bool:
    """Of this very sitting, whose start is the first part of the occasion."""
    sitting, last = now.person.sitting, now.person.occasions.get(f"duration/{EXPLICIT}", "")
    return sitting is not None and last.startswith(f"{sitting.start:.0f}+")


def _is_in_run(now: Moment) -> bool:
    """From its second night on. The line about the nights then speaks for the hours."""
    run = now.nights if now.settings.gives(NIGHTS) else None
    return run is not None and (len(run.days) > 1 or now.night is not None)


def _day_has_room(figure: str, now: Moment, long_minutes: float) -> bool:
    today, sitting = now.today, now.person.sitting
    # A line in the small hours is yesterday's, but the person has seen it today.
    if today.said_unusual or today.said_long or now.baseline.said_on == now.event.local_day:
        return False
    # The line about a very long sitting may be on its way, and would follow too soon.
    soon = (sitting.minutes if sitting else 0) + SPACING_MINUTES / (2 if figure == SITTING else 1)
    return soon <= long_minutes or now.baseline.is_usual(now.day, SITTING, soon)
