"""Count the tool calls of a period. This file is the long one, so most of it is counted in bulk."""

from collections import Counter
from datetime import date, datetime, time, timedelta, timezone

from ..store.history import Lines
from ..store.records import ToolRecord, local
from .period import Period


def count(calls: Lines[ToolRecord], period: Period) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in calls.batches():
        counts.update(_attended_within(batch, period))
    return counts


def _attended_within(calls: list[ToolRecord], period: Period) -> list[str]:
    """Working out a local date is slow, so it is done only near the ends of the period."""

    def midnight(day: date, days_later: int) -> datetime:
        return datetime.combine(day + timedelta(days_later), time(), timezone.utc)

    first = period.first or date(1, 1, 2)
    too_old, surely_from, surely_until = (
        midnight(first, -1),
        midnight(first, 1),
        midnight(period.last, 0),
    )
    return [
        call.tool_name
        for call in calls
        if call.attended
        if surely_from <= call.ts < surely_until
        or (too_old < call.ts and local(call.ts, call.utc_offset_min).date() in period)
    ]
