"""What an alert's check looks at, and what it answers."""

from msgspec import Struct

from . import nights
from .baseline import Baseline, Day
from .drift import Remarks
from .events import Event, Words
from .settings import DAY_MINUTES, Settings
from .state import Person, Session
from .stints import Run

Thresholds = dict[str, float]  # by level


class Moment(Struct, frozen=True):
    """An event, and the state with that event already counted."""

    event: Event
    session: Session
    person: Person
    settings: Settings
    baseline: Baseline
    remarks: Remarks

    @property
    def day(self) -> int:
        """The day as it is lived, which runs on past midnight."""
        return self.settings.day_of(self.event.at + self.event.utc_offset_s)

    @property
    def minute(self) -> int:
        """Since the midnight of `day`, so it runs on past 24:00."""
        return int(self.event.at + self.event.utc_offset_s) // 60 - self.day * DAY_MINUTES

    @property
    def nights(self) -> Run | None:
        """The late nights in a row that ended with the last one."""
        return nights.before(self.baseline, self.day, self.settings)

    @property
    def today(self) -> Day:
        return self.baseline.day(self.day)

    def carries(self, flag: str) -> bool:
        """Whether this event brings that flag of a prompt."""
        return isinstance(self.event, Words) and flag in self.event.flags

    def is_within(self, seconds: float, since: float | None) -> bool:
        """After the clock jumps back, a time in the future must not silence alerts for good."""
        return since is not None and abs(self.event.at - since) < seconds

    @property
    def night(self) -> int | None:
        """The day on which this night began, if it is night."""
        minute, day = self.event.local_minute, self.event.local_day
        if not self.settings.is_night(minute):
            return None
        return day if minute >= self.settings.night[0] else day - 1


class Finding(Struct, frozen=True):
    """An alert holds. Whether it goes out is decided afterwards."""

    level: str
    count: float = 0  # what was measured
    occasion: str | None = None  # the sitting, day or night, for alerts that go out once in each
    is_news: bool = False  # a fresh fact each time, which no cooldown may swallow
