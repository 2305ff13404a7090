"""Count the tool calls of a period. This file is the long one, so most of it is counted in bulk."""

from collections import Counter
from datetime import date, datetime, time, timedelta, timezone

from msgspec import Struct

from ..store.history import Lines
from ..store.records import Offset, Time, local
from .period import Period


class Call(Struct, gc=False):
    """A `ToolRecord` without its session id. Not decoding that saves a tenth of the time."""

    ts: Time
    tool_name: str
    utc_offset_min: Offset | None = None
    attended: bool = True


def count(calls: Lines[Call], period: Period) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in calls.batches():
        counts.update(_attended_within(batch, period))
    return counts


def _attended_within(calls: list[Call], period: Period) -> list[str]:
    """Working out a local date is slow, so it is done only near the ends of the period."""

    def midnight(day: date, days_later: int) -> datetime:
        return datetime.combine(day + timedelta(days_later), time(), timezone.utc)

    def is_in(call: Call) -> bool:
        return local(call.ts, call.utc_offset_min).date() in period

    surely_until = midnight(period.last, 0)
    if not period.first:
        return [c.tool_name for c in calls if c.attended and (c.ts < surely_until or is_in(c))]
    too_old, surely_from = midnight(period.first, -1), midnight(period.first, 1)
    return [
        call.tool_name
        for call in calls
        if call.attended
        if surely_from <= call.ts < surely_until or (too_old < call.ts and is_in(call))
    ]
