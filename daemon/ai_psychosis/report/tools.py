"""Count the tool calls of a period. This file is the long one, so most of it is counted in bulk."""

from collections import Counter
from datetime import datetime, time, timedelta, timezone

from ..store.history import Lines
from ..store.records import ToolRecord, local
from .period import Period


def count(calls: Lines[ToolRecord], period: Period) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in calls.batches():
        chosen = _within(batch, period) if period.first else batch
        counts.update([call.tool_name for call in chosen if call.attended])
    return counts


def _within(calls: list[ToolRecord], period: Period) -> list[ToolRecord]:
    assert period.first
    too_old = datetime.combine(period.first - timedelta(1), time(), timezone.utc)
    return [
        call
        for call in calls
        if too_old < call.ts and local(call.ts, call.utc_offset_min).date() in period
    ]
