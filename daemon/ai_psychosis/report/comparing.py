"""A period beside the one before, in words. Only like is compared with like."""

from collections.abc import Callable

from msgspec import Struct

from ..engine.wording import plural, span
from ..signals import FLATTERY, PRAISE_OPENER, REVERSAL, SIGNALS, UNCHECKED_CLAIM
from .figures import Figures, Summary

CANDOUR = (PRAISE_OPENER, FLATTERY, REVERSAL, UNCHECKED_CLAIM)
NOT_KNOWN = "-"


class Compared(Struct, frozen=True):
    label: str
    current: str
    previous: str = NOT_KNOWN
    change: str = NOT_KNOWN
    detail: str = ""


def headline(summary: Summary) -> list[Compared]:
    """The few figures that a report opens with."""
    now, before = summary.current, summary.previous
    found = []
    if summary.sittings:
        found.append(_total(summary, "Time present", lambda each: each.time_present_min, span))
    found.append(_total(summary, "Late nights", lambda each: each.late_nights, _number))
    if start := summary.longest_sitting_start:
        was = (
            span(before.longest_sitting_min) if before and before.longest_sitting_min else NOT_KNOWN
        )
        when = f"from {start:%H:%M} on {start:%a} {start.day} {start:%b %Y}"
        found.append(Compared("Longest sitting", span(now.longest_sitting_min), was, detail=when))
    return found + candour(summary)


def candour(summary: Summary) -> list[Compared]:
    rates, before = summary.current.reply_signals_per_100, summary.previous
    earlier = before.reply_signals_per_100 if before else {}
    is_alike = bool(before and before.same_detectors)
    return [
        _pair(
            f"{SIGNALS[name].label} per 100 replies",
            rates[name],
            earlier.get(name),
            _number,
            is_alike,
        )
        for name in CANDOUR
        if name in rates
    ]


def trend(summary: Summary) -> list[Compared]:
    """Time first. If either period is partly recorded, totals are compared by the day."""
    now, before = summary.current, summary.previous
    if not before:
        return []
    found = []
    if summary.sittings and before.time_present_min:
        found.append(_rate(summary, "Time present", lambda each: each.time_present_min, span))
    found.append(_rate(summary, "Late nights", lambda each: each.late_nights, _number))
    found.append(_rate(summary, "Sessions", lambda each: each.sessions, _number))
    if now.avg_duration_min is not None:
        found.append(
            _pair("Avg duration", now.avg_duration_min, before.avg_duration_min, span, True)
        )
    if not summary.discreet:
        found.append(
            _rate(summary, "Flags", lambda each: each.flags, _number, before.same_detectors)
        )
    return found + candour(summary)


def previous_name(summary: Summary) -> str:
    days = summary.previous.days if summary.previous else 0
    return "Yesterday" if days == 1 else f"Previous {days} days"


def cautions(summary: Summary) -> list[str]:
    """Why the two periods may not be alike."""
    if not (before := summary.previous):
        return []
    found = []
    if before.days == 1:
        found.append("Today is not over, so its totals are not set against yesterday's.")
    if before.days_recorded < before.days:
        found.append(
            f"The earlier period is partly recorded ({before.days_recorded} of "
            f"{plural(before.days, 'day')}), so totals are compared per day."
        )
    if not before.same_detectors:
        found.append(
            "The earlier period was counted by other detectors, so no change is given for flags "
            "or replies."
        )
    return found


_Figure = Callable[[Figures], float]
_Written = Callable[[float], str]


def _total(summary: Summary, label: str, figure: _Figure, written: _Written) -> Compared:
    now, before = summary.current, summary.previous
    # The original plugin kept no sittings, so no time present means that it is not known.
    if not before or (written is span and not figure(before)):
        return Compared(label, written(figure(now)))
    partly = f" in {plural(before.days_recorded, 'day')}" * (before.days_recorded < before.days)
    return Compared(label, written(figure(now)), written(figure(before)) + partly)


def _rate(
    summary: Summary, label: str, figure: _Figure, written: _Written, is_alike: bool = True
) -> Compared:
    now, before = summary.current, summary.previous
    assert before
    if before.days_recorded == before.days:
        return _pair(label, figure(now), figure(before), written, is_alike and before.days > 1)
    daily, daily_before = figure(now) / now.days_recorded, figure(before) / before.days_recorded
    return _pair(f"{label} per day", daily, daily_before, written, is_alike)


def _pair(
    label: str, now: float, before: float | None, written: _Written, is_alike: bool
) -> Compared:
    if before is None:
        return Compared(label, written(now))
    # From the figures as they are shown, so that the row adds up.
    change = int(now) - int(before) if written is span else round(now, 1) - round(before, 1)
    signed = f"{'+' if change > 0 else '-'}{written(abs(change))}" if change else "0"
    return Compared(label, written(now), written(before), signed if is_alike else NOT_KNOWN)


def _number(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")
