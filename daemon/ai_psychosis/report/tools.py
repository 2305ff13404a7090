"""Count the tool calls of a period. This file is the long one, so most of it is counted in bulk."""

from collections import Counter
from datetime import date, datetime, time, timedelta, timezone

from msgspec import Struct

from ..store.history import Lines
from ..store.records import Offset, Time, local
from .period import Period


class Call(Struct, gc=False):
    """A `ToolRecord` without its session id, which takes a tenth of the time to decode."""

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

    first = period.first or date(1, 1, 2)
    too_old, surely_from, surely_until = (
        midnight(first, -1),
        midnight(first, 1),
        midnight(period.last, 0),
    )

    def is_in(call: Call) -> bool:
        return local(call.ts, call.utc_offset_min).date() in period

    if not period.first:
        return [c.tool_name for c in calls if c.attended and (c.ts < surely_until or is_in(c))]
    return [
        call.tool_name
        for call in calls
        if call.attended
        if surely_from <= call.ts < surely_until or (too_old < call.ts and is_in(call))
    ]
