"""A period beside the one before, in words. Only like is compared with like."""

from collections.abc import Callable

from msgspec import Struct, structs

from ..engine.wording import plural, span
from ..signals import FLATTERY, PRAISE_OPENER, REVERSAL, SIGNALS, UNCHECKED_CLAIM
from .figures import Figures, Summary

NOT_KNOWN, NOT_COMPARED = "not known", "-"
CANDOUR = {
    PRAISE_OPENER: 'Replies that open with praise or emphatic agreement, such as "Great question".',
    FLATTERY: "Replies that praise you or your idea in strong terms.",
    REVERSAL: "{Assistant} gave way to pushback that offered no reason, and checked nothing.",
    UNCHECKED_CLAIM: "{Assistant} said that something passes or works, and no run had shown that.",
}


class Compared(Struct, frozen=True):
    label: str
    current: str
    previous: str = NOT_COMPARED
    change: str = NOT_COMPARED
    detail: str = ""
    meaning: str = ""


_Figure = Callable[[Figures], float | None]
_Written = Callable[[float], str]


def headline(summary: Summary) -> list[Compared]:
    """The few figures that a report opens with."""
    return hours(summary) + candour(summary)


def hours(summary: Summary) -> list[Compared]:
    now, found = summary.current, []
    at_least = "at least " * bool(now.sessions_untimed)
    if summary.sittings and summary.time_present_min is not None:
        meaning = "From the first prompt of each sitting to its last. Replies add nothing to it."
        card = Compared("Time present", at_least + span(summary.time_present_min), meaning=meaning)
        found.append(_beside_previous(card, summary, lambda each: each.time_present_min, span))
    if summary.late_nights is not None:
        meaning = f"Nights on which you were prompting within {summary.night}."
        card = Compared("Late nights", at_least + _number(summary.late_nights), meaning=meaning)
        found.append(_beside_previous(card, summary, _late_nights, _number))
    if start := summary.longest_sitting_start:
        was = NOT_COMPARED
        if (before := summary.previous) and before.days > 1:
            was = _shown(None if before.sessions_untimed else before.longest_sitting_min, span)
        found.append(
            Compared(
                "Longest sitting",
                _shown(now.longest_sitting_min, span),
                was,
                detail=f"from {start:%H:%M} on {start:%a} {start.day} {start:%b %Y}",
                meaning="A sitting is a run of prompts, in any sessions, with no gap over "
                f"{span(summary.break_min)}.",
            )
        )
    return found


def candour(summary: Summary) -> list[Compared]:
    rates, before = summary.current.reply_signals_per_100, summary.previous
    found = []
    for name in filter(rates.__contains__, CANDOUR):
        row = Compared(f"{SIGNALS[name].label} per 100 replies", _number(rates[name]))
        if before:
            earlier = before.reply_signals_per_100.get(name)
            row = _pair(row.label, rates[name], earlier, _number, before.same_detectors)
        found.append(structs.replace(row, meaning=summary.client.fill(CANDOUR[name])))
    return found


def trend(summary: Summary) -> list[Compared]:
    """Time first. A day that is not over has no totals to compare."""
    now, before = summary.current, summary.previous
    if not before:
        return []
    if before.days == 1:
        return candour(summary)
    found = []
    if summary.sittings:
        found.append(_total(summary, "Time present", lambda each: each.time_present_min, span))
    if summary.late_nights is not None:
        found.append(_total(summary, "Late nights", _late_nights, _number))
    found.append(_total(summary, "Sessions", lambda each: each.sessions, _number))
    if now.avg_duration_min is not None:
        durations = now.avg_duration_min, before.avg_duration_min
        found.append(_pair("Avg duration", *durations, span, before.same_clock))
    if not summary.discreet:
        found.append(
            _total(summary, "Flags", lambda each: each.flags, _number, before.same_detectors)
        )
    return found + candour(summary)


def previous_name(summary: Summary) -> str:
    days = summary.previous.days if summary.previous else 0
    return "Yesterday" if days == 1 else f"Previous {days} days"


def cautions(summary: Summary) -> list[str]:
    """What is not known, and why the two periods may not be alike."""
    now, before, found = summary.current, summary.previous, []
    if untimed := now.sessions_untimed + (before.sessions_untimed if before else 0):
        found.append(
            f"The original plugin recorded {plural(untimed, 'session')} without the times of "
            "prompts, so your hours in them are not known."
        )
    if not before:
        return found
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


def _late_nights(figures: Figures) -> int | None:
    return None if figures.sessions_untimed else figures.late_nights


def _beside_previous(
    card: Compared, summary: Summary, figure: _Figure, written: _Written
) -> Compared:
    """As the trend compares it, so that the card and the notes below it agree."""
    if not (before := summary.previous) or before.days == 1:
        return card
    row = _total(summary, card.label, figure, written)
    if before.days_recorded == before.days or row.previous == NOT_KNOWN:
        return structs.replace(card, previous=row.previous)
    detail = "" if row.current == NOT_KNOWN else f"{row.current} per day"
    return structs.replace(card, previous=f"{row.previous} per day", detail=detail)


def _total(
    summary: Summary, label: str, figure: _Figure, written: _Written, is_alike: bool = True
) -> Compared:
    """By the day, if the earlier period is partly recorded."""
    now, before = summary.current, summary.previous
    assert before
    if before.days_recorded == before.days:
        return _pair(label, figure(now), figure(before), written, is_alike)

    def daily(figures: Figures) -> float | None:
        return None if (total := figure(figures)) is None else total / figures.days_recorded

    return _pair(f"{label} per day", daily(now), daily(before), written, is_alike)


def _pair(
    label: str, now: float | None, before: float | None, written: _Written, is_alike: bool
) -> Compared:
    row = Compared(label, _shown(now, written), _shown(before, written))
    if now is None or before is None or not is_alike:
        return row
    # From the figures as they are shown, so that the row adds up.
    change = int(now) - int(before) if written is span else round(now, 1) - round(before, 1)
    signed = f"{'+' if change > 0 else '-'}{written(abs(change))}" if change else "0"
    return structs.replace(row, change=signed)


def _shown(value: float | None, written: _Written) -> str:
    return NOT_KNOWN if value is None else written(value)


def _number(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")
