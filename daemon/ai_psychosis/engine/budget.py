"""`pace: adaptive`: a line about the clock needs an unusual day, and a day gets few of them."""

from .baseline import SITTING
from .moment import Finding, Moment
from .settings import ADAPTIVE, EXPLICIT

NEARLY_LONG_MINUTES = 30  # a day with a sitting this close to very long keeps its line for that
SPACING_MINUTES = 60  # and this close, nothing but the sitting is mentioned


def applies(name: str, finding: Finding, now: Moment) -> bool:
    """A threshold that the person set is taken as it stands."""
    is_theirs = finding.level in now.settings.thresholds.get(name, {})
    return now.settings.pace == ADAPTIVE and not is_theirs


def is_days_long_sitting(figure: str, finding: Finding, now: Moment) -> bool:
    """The day's first very long sitting is said whatever is usual, and waits for nothing."""
    return figure == SITTING and finding.level == EXPLICIT and not now.today.said_long


def allows(figure: str, finding: Finding, now: Moment, long_minutes: float) -> bool:
    """Whether this may be the day's one line about something unusual."""
    today, sitting = now.today, now.person.sitting
    # A line in the small hours is yesterday's, but the person has seen it today.
    if today.said_unusual or now.baseline.said_on == now.event.local_day:
        return False
    # The line about a very long sitting may be on its way, and would follow too soon.
    if today.figures.get(SITTING, 0) > long_minutes - NEARLY_LONG_MINUTES:
        return False
    if figure != SITTING and sitting and sitting.minutes > long_minutes - SPACING_MINUTES:
        return False
    return not now.baseline.is_usual(now.day, figure, finding.count)


def spend(figure: str, finding: Finding, now: Moment) -> None:
    if is_days_long_sitting(figure, finding, now):
        now.today.said_long = True
    else:
        now.today.said_unusual = True
    now.baseline.said_on = now.event.local_day
