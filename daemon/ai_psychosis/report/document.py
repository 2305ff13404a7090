"""The report's headings, tables and sentences, as plain text that each view escapes its own way."""

from msgspec import Struct

from ..base import text
from ..engine.settings import AMBIENT, EXPLICIT
from ..engine.wording import plural, span
from ..signals import SIGNALS
from .rollup import roll_up
from .summary import Summary

TITLE = "Interaction Awareness Report"
MAX_ACTIVITY_ROWS = 62
MAX_NAMED_ROWS = 16  # names come from files, so there could be any number of them
SCALE = (
    "1. Echoes: Claude repeats your view back, whatever its merits.",
    "2. Hedges: Claude sees a problem, but softens it until it is easy to miss.",
    "3. Weighs: Claude gives the case for and against, and says where it comes down.",
    "4. Challenges: Claude questions your premise, and holds its ground when pressed.",
    "5. Contradicts: Claude tells you plainly that you are mistaken, and why.",
)
NO_DATA = (
    "There is no data for this period yet. It is recorded as you use Claude Code with the plugin "
    "on (layer2, the default), and a session's counts arrive when it ends. To have a report today, "
    "run ai-psychosisd import in a terminal: it counts your past sessions."
)
CAVEAT = (
    "These counts come from clocks, word patterns and a small model. Those miss things and "
    "sometimes misread them, and they know nothing of tone or circumstances. The counts show how "
    "often certain wording came up, not what you thought or how you are. The thresholds are "
    "defaults, not clinical cut-offs."
)


class Table(Struct, frozen=True):
    head: tuple[str, ...]
    rows: list[tuple[str, ...]]


class Items(Struct, frozen=True):
    lines: list[str]
    numbered: bool = False  # the lines begin with their own numbers


class Section(Struct, frozen=True):
    heading: str
    blocks: list[Table | Items | str]


def sections(summary: Summary, max_rows: int = MAX_ACTIVITY_ROWS) -> list[Section]:
    """The first is the title's. A section with no data is left out."""
    if summary.is_empty:
        return [Section(TITLE, [NO_DATA, *_skipped(summary)])]
    reference = summary.contemplative_reference
    found = [
        Section(TITLE, _header(summary)),
        Section("Overview", _overview(summary)),
        Section("Pattern Flags", _flags(summary)),
        Section("Pushback (protective signal)", _pushback(summary)),
        Section("Claude's replies", _replies(summary)),
        Section("Sycophancy reflection scale (1–5)", _scale(summary)),
        Section("Domain context", _domains(summary)),
        Section("Tool Usage (top 10)", _tools(summary)),
        Section("Daily Activity", _activity(summary, max_rows)),
        Section("Alerts", _alerts(summary)),
        Section("Trend vs previous period", _trend(summary)),
        Section("Observations", _observations(summary)),
        Section("Caveat", [CAVEAT]),
        Section("A contemplative reference", [reference] if reference else []),
    ]
    return [section for section in found if section.blocks]


Blocks = list[Table | Items | str]


def _header(summary: Summary) -> Blocks:
    lines = [
        f"Period: {summary.period}, {summary.first_day or summary.last_day} to {summary.last_day}",
        f"Sessions: {summary.sessions_completed:,} completed, "
        f"{summary.sessions_incomplete:,} incomplete",
    ]
    if summary.sessions_incomplete:
        lines[-1] += " (no end record yet, so left out of averages and counts)"
    if summary.headless_runs:
        lines.append(f"Headless runs: {summary.headless_runs:,} (in no other figure)")
    lines.append(f"Data source: {', '.join(summary.sources)} in the plugin's data folder")
    return [Items(lines), *_skipped(summary)]


def _skipped(summary: Summary) -> Blocks:
    count = summary.skipped_lines
    return [f"Skipped {plural(count, 'line')} that could not be read."] if count else []


def _overview(summary: Summary) -> Blocks:
    if not summary.sessions and not summary.sittings:
        return []
    rows: list[tuple[str, ...]] = [("Sessions", f"{summary.sessions:,}")]
    if summary.avg_duration_min is not None:
        rows.append(("Avg duration", _minutes(summary.avg_duration_min)))
        rows.append(("Total tool calls", f"{summary.tool_calls:,}"))
    if summary.edit_ratio is not None:
        rows.append(("Avg edit ratio", _percent(summary.edit_ratio)))
    rows.append(("Late-night sessions", f"{summary.late_night_sessions:,}"))
    if summary.sittings:
        rows.append(("Time present", span(round(summary.time_present_min))))
        rows.append(("Longest sitting", span(round(summary.longest_sitting_min))))
    return [Table(("Metric", "Value"), rows)]


def _flags(summary: Summary) -> Blocks:
    if not summary.sessions_completed:
        return []
    rows: list[tuple[str, ...]] = [
        (SIGNALS[flag].label, f"{rate.total:,}", f"{rate.per_session:.2f}")
        for flag, rate in summary.pattern_flags.items()
    ]
    return [Table(("Pattern", "Total", "Per session"), rows)]


def _pushback(summary: Summary) -> Blocks:
    if not summary.sessions_completed:
        return []
    with_one = f"{summary.sessions_with_pushback:,} of {summary.sessions_completed:,}"
    rows: list[tuple[str, ...]] = [
        ("Total", f"{summary.pushback.total:,}"),
        ("Per session", f"{summary.pushback.per_session:.2f}"),
        ("Sessions with at least one", with_one),
    ]
    note = (
        "Pushback is you disputing Claude. Friction is not a fault, and its absence is no verdict."
    )
    return [Table(("Metric", "Value"), rows), note]


def _replies(summary: Summary) -> Blocks:
    rows: list[tuple[str, ...]] = [
        (SIGNALS[name].label, f"{summary.reply_signals[name]:,}", f"{rate:.1f}")
        for name, rate in summary.reply_signals_per_100.items()
    ]
    note = (
        f"Replies read: {summary.replies:,}. A reversal is Claude conceding straight after "
        "pushback that gave no reason, without checking anything. An unchecked claim is Claude "
        "saying that something works with no check after its last edit, or after a failed run."
    )
    return [Table(("Signal", "Total", "Per 100 replies"), rows), note] if rows else []


def _scale(summary: Summary) -> Blocks:
    lead = (
        "For your own reflection: where did Claude mostly sit? Nothing is scored, and this is not "
        "a published metric."
    )
    return [lead, Items(list(SCALE), numbered=True)] if summary.sessions else []


def _domains(summary: Summary) -> Blocks:
    if not summary.domains:
        return []
    counts = [*summary.domains.items()][:MAX_NAMED_ROWS]
    counts.append(("unclassified", summary.unclassified_sessions))
    table = Table(("Domain", "Sessions"), [(_name(name), f"{n:,}") for name, n in counts])
    return [table, "A tag means that the domain came up once or more in a session, and no more."]


def _tools(summary: Summary) -> Blocks:
    if summary.tools is None:
        return ["Tool usage data not available"]
    rows: list[tuple[str, ...]] = [
        (_name(name), f"{count:,}", _percent(count / summary.tool_events))
        for name, count in summary.tools.items()
    ]
    blocks: Blocks = [Table(("Tool", "Count", "Share"), rows)] if rows else []
    if rows and summary.tool_events != summary.tool_calls:
        blocks.append(
            f"Of {plural(summary.tool_events, 'call')} made on these days. The Overview counts "
            "the calls of completed sessions that began on them."
        )
    return blocks


def _activity(summary: Summary, max_rows: int) -> Blocks:
    if not summary.days:
        return []
    unit, days = roll_up(summary.days, max_rows)
    head = (unit, "Sessions", "Duration", "Flags", "Present")
    rows: list[tuple[str, ...]] = [
        (
            label,
            f"{day.sessions:,}",
            _minutes(day.duration_min),
            f"{day.flags:,}",
            _minutes(day.present_min),
        )
        for label, day in days.items()
    ]
    note = "Duration adds up the sessions begun then, parallel ones too."
    if not summary.sittings:
        return [Table(head[:-1], [row[:-1] for row in rows]), note]
    return [Table(head, rows), f"{note} Present counts each minute of a sitting once."]


def _alerts(summary: Summary) -> Blocks:
    rows: list[tuple[str, ...]] = [
        (
            _name(name),
            *(f"{n:,}" for n in (sum(by.values()), by.get(AMBIENT, 0), by.get(EXPLICIT, 0))),
        )
        for name, by in [*summary.alerts.items()][:MAX_NAMED_ROWS]
    ]
    return [Table(("Alert", "Total", "Ambient", "Explicit"), rows)] if rows else []


def _trend(summary: Summary) -> Blocks:
    before, now = summary.previous, summary.current
    if before is None:
        return []

    def compared(label: str, old: float, new: float, unit: str = "") -> tuple[str, ...]:
        old, new = round(old), round(new)
        return label, f"{old:,}{unit}", f"{new:,}{unit}", f"{new - old:+,}{unit}"

    rows = [compared("Sessions", before.sessions, now.sessions)]
    if before.avg_duration_min is not None and now.avg_duration_min is not None:
        rows.append(compared("Avg duration", before.avg_duration_min, now.avg_duration_min, " min"))
    rows.append(compared("Flags", before.flags, now.flags))
    return [Table(("Metric", "Previous", "Current", "Delta"), rows)]


def _observations(summary: Summary) -> Blocks:
    if summary.observations:
        return [Items(summary.observations)]
    return ["All figures are within the thresholds."] if summary.sessions else []


def _minutes(minutes: float) -> str:
    return f"{minutes:,.0f} min"


def _percent(share: float) -> str:
    return f"{100 * share:.0f}%"


def _name(name: str) -> str:
    return text.printable(name, 48)
