"""Runs of nights: late nights in a row, which the baseline must not take for normal."""

import math

from msgspec import structs

from . import stints
from .baseline import LATENESS, Baseline
from .settings import Settings
from .stints import LONG_REST_MINUTES, Run

FIRST_SAID = 3
WIDENING = 1.6  # so the third, fifth, eighth and thirteenth nights
DEEP_MINUTES = 120  # into the night
SAID_BY_MINUTES = 180  # into the night: a line at its very end would come too late to be of use


def before(baseline: Baseline, today: int, settings: Settings) -> Run | None:
    """The run that last night was part of, if it counted."""
    first = today
    while _counts(baseline, first - 1, settings):
        first -= 1
    if first == today:
        return None
    run = stints.run_of(baseline.stints, range(first, today), settings)
    return structs.replace(run, past=min(run.past, settings.dusk + SAID_BY_MINUTES))


def mark(baseline: Baseline, today: int, settings: Settings) -> None:
    """If tonight makes a run, keep its days out of what is usual."""
    if not stints.lateness(baseline.stints, today, settings):
        return
    if (run := before(baseline, today, settings)) and len(run.days) + 1 >= FIRST_SAID:
        for day in baseline.days.keys() & {*run.days, today}:
            baseline.days[day].in_run = True


def next_to_say(baseline: Baseline, run: Run, today: int) -> int:
    """Which night of the run is the next to get a line."""
    days = [baseline.days[day] for day in (*run.days, today) if day in baseline.days]
    said = max((day.said_nights for day in days), default=0)
    return max(FIRST_SAID, math.ceil(said * WIDENING))


def _counts(baseline: Baseline, day: int, settings: Settings) -> bool:
    """A late night with a short rest after it, or one that went far beyond the usual."""
    if not stints.lateness(baseline.stints, day, settings):
        return False
    rest = stints.rest_after(baseline.stints, day)
    if rest is not None and rest < LONG_REST_MINUTES:
        return True
    late = baseline.days[day].figures.get(LATENESS, 0) if day in baseline.days else 0
    is_known = bool(baseline.before(day, LATENESS))
    return late > DEEP_MINUTES and is_known and not baseline.is_usual(day, LATENESS, late)
