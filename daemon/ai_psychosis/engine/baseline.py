"""What is usual for this person: a few figures for each recent day.

It has a file of its own, because an older release would drop it from the shared state.
"""

import math

from msgspec import Struct

from .settings import Settings
from .stints import Stints

DAYS_COMPARED = 28
DAYS_NEEDED = 3
DAYS_KEPT = 40  # more than are compared, so that a day under a wrong clock pushes none out
USUAL_SHARE = 0.9

# The figures of a day.
SITTING = "sitting"  # the longest, in minutes
SESSIONS = "sessions"
LAST = "last"  # the last prompt, in minutes after the day's midnight
LATENESS = "lateness"  # how many minutes into the night that is, under today's `night`; 0 for none
BURST = "burst"  # the most quick prompts in a row
NIGHTS = "nights"  # of no single day: late nights in a row
MARGINS = {LATENESS: 15}  # a few minutes later than usual is not worth a line


class Day(Struct, omit_defaults=True):
    figures: dict[str, int] = {}  # one that is absent is unknown
    said_unusual: bool = False
    said_long: bool = False
    said_nights: int = 0  # which night of a run it was, if that was said
    in_run: bool = False  # of nights. Its hours are then no part of what is usual

    def reach(self, figure: str, value: float) -> None:
        """Raise a figure to `value`, unless it is higher already."""
        self.figures[figure] = max(self.figures.get(figure, 0), int(value))


class Baseline(Struct):
    """A day is numbered as by `Settings.day_of`."""

    days: dict[int, Day] = {}
    said_on: int = 0  # the calendar day of the last line about the clock
    said_at: list[int] = []  # the times of the last few
    snooze_hints: int = 0  # how often the person has been told how to snooze
    stints: Stints = {}

    def day(self, number: int) -> Day:
        """That day, which is added if it is new."""
        if number not in self.days:
            latest = sorted(self.days)[1 - DAYS_KEPT :]
            self.days = {each: self.days[each] for each in latest} | {number: Day()}
            self.stints = {n: each for n, each in self.stints.items() if n >= min(self.days)}
        return self.days[number]

    def measure_nights(self, settings: Settings) -> None:
        """Work out each day's lateness afresh, since `night` may have been changed."""
        for figures in (day.figures for day in self.days.values()):
            if LAST not in figures and figures.get(LATENESS):  # release 3.0 kept only the latter
                figures[LAST] = settings.dusk + figures[LATENESS] - 1
            if LAST in figures:
                figures[LATENESS] = settings.lateness_at(figures[LAST])

    def before(self, today: int, figure: str) -> dict[int, int]:
        """The figure on each ordinary day of the last four weeks; none if there are too few."""
        found = {
            number: value
            for number, value in self._recent(today, figure).items()
            if not (self.days[number].in_run and figure in (LATENESS, SITTING))
        }
        return found if len(found) >= DAYS_NEEDED else {}

    def is_usual(self, today: int, figure: str, value: float) -> bool:
        """Whether it is within the 90th percentile. Until that is known, nothing is usual."""
        ordered = sorted(self.before(today, figure).values())
        if not ordered:
            return False
        percentile = ordered[math.ceil(USUAL_SHARE * len(ordered)) - 1]
        return int(value) <= percentile + MARGINS.get(figure, 0)

    def is_record(self, today: int, figure: str, value: float) -> bool:
        """Whether it is more than on any day of the last four weeks, and today's most."""
        is_todays_most = int(value) >= self.day(today).figures.get(figure, 0)
        return is_todays_most and int(value) > max(self._recent(today, figure).values(), default=0)

    def record_over_days(self, today: int, figure: str, value: float) -> int | None:
        """If it is a record: over how many days that is known."""
        recent = self._recent(today, figure)
        is_record = len(recent) >= DAYS_NEEDED and self.is_record(today, figure, value)
        return today - min(recent) if is_record else None

    def _recent(self, today: int, figure: str) -> dict[int, int]:
        return {
            number: day.figures[figure]
            for number, day in self.days.items()
            if today - DAYS_COMPARED <= number < today and figure in day.figures
        }
