"""The runs of late nights in a history, by the same stints as the alert about them."""

from datetime import date

from msgspec import Struct

from ..engine import stints
from ..engine.events import DAY_S
from ..engine.nights import FIRST_SAID
from ..engine.settings import DAY_MINUTES, Settings
from ..engine.stints import Stints
from ..store.records import SittingRecord, utc
from .period import Period
from .presence import end_offset_min


class NightRun(Struct, frozen=True):
    """Three or more late nights in a row. It is whole, wherever the period cuts it."""

    first: date  # the day on which its first night began
    nights: int
    past_min: int  # each went on past this time on the clock
    longest_rest_min: int | None  # until the next day's first prompt, between its nights


def stints_of(sittings: list[SittingRecord], settings: Settings) -> Stints:
    """The sittings are merged, and in order."""
    found: Stints = {}
    for each in sittings:
        first = int(each.start.timestamp()) // 60 + each.utc_offset_min
        stints.add(found, first, int(each.end.timestamp()) // 60 + end_offset_min(each), settings)
    return found


def runs(sittings: list[SittingRecord], period: Period, settings: Settings) -> list[NightRun]:
    """Those with a night in the period, the latest first."""
    known = stints_of(sittings, settings)
    late = {day for day in known if stints.lateness(known, day, settings)}
    found = []
    for first in sorted((day for day in late if day - 1 not in late), reverse=True):
        after = first
        while after in late:
            after += 1
        days = range(first, after)
        if len(days) >= FIRST_SAID and any(_date(day) in period for day in days):
            run = stints.run_of({day: known[day] for day in days}, days, settings)
            found.append(
                NightRun(_date(first), len(days), run.past % DAY_MINUTES, run.longest_rest)
            )
    return found


def _date(day: int) -> date:
    return utc(day * DAY_S).date()
