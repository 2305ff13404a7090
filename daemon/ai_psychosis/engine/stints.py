"""A stint is one day's work as it is lived: from its first prompt to its last, however late.

Times are local minutes since the epoch. The alert, the import and the report all read nights
from stints, so they agree.
"""

from msgspec import Struct

from .settings import DAY_MINUTES, Settings

PAUSE_MINUTES = 90  # work that goes on past the end of the night, with no pause this long, is late
LONG_REST_MINUTES = 7 * 60
EARLY_MINUTES = 120  # after a long rest, work this close to the end of the night is early


class Stint(Struct, array_like=True):
    first: int
    last: int


Stints = dict[int, Stint]  # by the number of the day, as `Settings.day_of` gives it


class Run(Struct, frozen=True):
    """Late nights in a row."""

    days: range
    past: int  # each went on past this time, in minutes after its day's midnight
    longest_rest: int | None  # in minutes, until the next day's first prompt; None if none is known


def add(stints: Stints, first: int, last: int, settings: Settings) -> None:
    """Take in a prompt, or a sitting from its `first` to its `last`. They come in order of time."""
    day = settings.day_of(first * 60)
    # Days after the next were written under a wrong clock.
    latest = max((each for each in range(day - 1, day + 2) if each in stints), default=None)
    pause = LONG_REST_MINUTES if latest is None else first - stints[latest].last
    if pause >= LONG_REST_MINUTES:
        day = settings.day_of((first + EARLY_MINUTES) * 60)
    elif latest is not None and latest > day:
        day = latest
    elif pause < PAUSE_MINUTES and not settings.lateness_at(first - day * DAY_MINUTES):
        day = day if latest is None else latest
    stint = stints.setdefault(day, Stint(first, last))
    stint.first, stint.last = min(stint.first, first), max(stint.last, last)


def lateness(stints: Stints, day: int, settings: Settings) -> int:
    """How many minutes into its night that day's work went."""
    return settings.lateness_at(stints[day].last - day * DAY_MINUTES) if day in stints else 0


def rest_after(stints: Stints, day: int) -> int | None:
    return max(0, stints[day + 1].first - stints[day].last) if day + 1 in stints else None


def run_of(stints: Stints, days: range, settings: Settings) -> Run:
    """The facts of these late nights. `past` is a whole hour, or else the start of the night."""
    earliest = min(stints[day].last - day * DAY_MINUTES for day in days)
    rests = [rest for day in days if (rest := rest_after(stints, day)) is not None]
    past = max(settings.dusk, min(earliest, settings.dusk + settings.night_minutes) // 60 * 60)
    return Run(days, past, max(rests, default=None))
