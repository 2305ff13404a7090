"""What is usual for this person: a few figures for each recent day.

It has a file of its own, because an older release would drop it from the shared state.
"""

import math

from msgspec import Struct

DAYS_COMPARED = 28
DAYS_NEEDED = 3
DAYS_KEPT = 40  # more than are compared, so that a day under a wrong clock pushes none out
USUAL_SHARE = 0.9

# The figures of a day.
SITTING = "sitting"  # the longest, in minutes
SESSIONS = "sessions"
LATENESS = "lateness"  # how many minutes into the night the last prompt came; 0 for none
BURST = "burst"  # the most quick prompts in a row
MARGINS = {LATENESS: 15}  # a few minutes later than usual is not worth a line


class Day(Struct, omit_defaults=True):
    figures: dict[str, int] = {}  # one that is absent is unknown
    said_unusual: bool = False
    said_long: bool = False

    def reach(self, figure: str, value: float) -> None:
        """Raise a figure to `value`, unless it is higher already."""
        self.figures[figure] = max(self.figures.get(figure, 0), int(value))


class Baseline(Struct):
    """A day is numbered as by `Settings.day_of`."""

    days: dict[int, Day] = {}
    said_on: int = 0  # the calendar day of the last line about the clock
    snooze_hints: int = 0  # how often the person has been told how to snooze

    def day(self, number: int) -> Day:
        """That day, which is added if it is new."""
        if number not in self.days:
            latest = sorted(self.days)[1 - DAYS_KEPT :]
            self.days = {each: self.days[each] for each in latest} | {number: Day()}
        return self.days[number]

    def before(self, today: int, figure: str) -> dict[int, int]:
        """The figure on each day of use in the last four weeks; none if there are too few."""
        found = {
            number: day.figures[figure]
            for number, day in self.days.items()
            if today - DAYS_COMPARED <= number < today and figure in day.figures
        }
        return found if len(found) >= DAYS_NEEDED else {}

    def is_usual(self, today: int, figure: str, value: float) -> bool:
        """Whether it is within the 90th percentile. Until that is known, nothing is usual."""
        ordered = sorted(self.before(today, figure).values())
        if not ordered:
            return False
        percentile = ordered[math.ceil(USUAL_SHARE * len(ordered)) - 1]
        return int(value) <= percentile + MARGINS.get(figure, 0)

    def record_over_days(self, today: int, figure: str, value: float) -> int | None:
        """If no day has seen more, today included: over how many days that is known."""
        before = self.before(today, figure)
        if not before or int(value) <= max(before.values()):
            return None
        return today - min(before) if int(value) >= self.day(today).figures.get(figure, 0) else None
