"""The report's headings, tables and sentences, as plain text that each view escapes its own way."""

from collections.abc import Callable

from msgspec import Struct

from ..base import text
from ..engine import reasons
from ..engine.alerts import ALERTS
from ..engine.wording import clock, plural, span
from ..host import named
from ..signals import SIGNALS
from . import comparing
from .comparing import NOT_COMPARED, NOT_KNOWN
from .figures import Day, Summary
from .rollup import roll_up

TITLE = "Interaction Awareness Report"
SCALE_HEADING = "Sycophancy reflection scale (1–5)"
MAX_ACTIVITY_ROWS = 62
MAX_RUNS, MAX_MODELS = 8, 5
MAX_NAMED_ROWS = 16  # names come from files, so there could be any number of them
CANDOUR_HEADS = ("Praise", "Flattery", "Reversals", "Unchecked")
SCALE = (
    "1. Echoes: {Assistant} repeats your view back, whatever its merits.",
    "2. Hedges: {Assistant} sees a problem, but softens it until it is easy to miss.",
    "3. Weighs: {Assistant} gives the case for and against, and says where it comes down.",
    "4. Challenges: {Assistant} questions your premise, and holds its ground when pressed.",
    "5. Contradicts: {Assistant} tells you plainly that you are mistaken, and why.",
)
NO_DATA = (
    "There is no data for this period yet. It is recorded as you work with the plugin on. To have "
    "a report today, run ai-psychosisd import in a terminal: it counts your past sessions."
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
        return [Section(TITLE, [_nothing(summary), *_skipped(summary)])]
    reference = summary.contemplative_reference
    found = [
        Section(TITLE, _header(summary)),
        Section("Overview", _overview(summary)),
        Section("Pattern Flags", _flags(summary)),
        Section("Pushback (protective signal)", _pushback(summary)),
        Section(summary.client.fill("{Assistant}'s replies"), _replies(summary)),
        Section("By client", _hosts(summary)),
        Section("Candour by model", _models(summary)),
        Section(SCALE_HEADING, _scale(summary)),
        Section("Domain context", _domains(summary)),
        Section("Tool Usage (top 10)", _tools(summary)),
        Section("Daily Activity", _activity(summary, max_rows)),
        Section("Runs of nights", _runs(summary)),
        Section("Alerts", _alerts(summary)),
        Section("Trend vs previous period", _trend(summary)),
        Section("Observations", _observations(summary)),
        Section("Caveat", [CAVEAT, *_skipped(summary)]),
        Section("A contemplative reference", [reference] if reference else []),
    ]
    return [section for section in found if section.blocks]


Blocks = list[Table | Items | str]


def _header(summary: Summary) -> Blocks:
    figures = comparing.headline(summary)
    head = ("At a glance", "This period", comparing.previous_name(summary))
    rows = [
        (e.label, f"{e.current}, {e.detail}" if e.detail else e.current, e.previous)
        for e in figures
    ]
    columns = 3 if any(each.previous != NOT_COMPARED for each in figures) else 2
    table = Table(head[:columns], [row[:columns] for row in rows])
    meanings = Items([f"{e.label.removesuffix(' per 100 replies')}: {e.meaning}" for e in figures])
    at_a_glance: Blocks = [table, meanings] if figures else []
    return [period_in_words(summary), *at_a_glance, *notes(summary)]


def period_in_words(summary: Summary) -> str:
    names = {"today": "Today", "weekly": "The last 7 days", "monthly": "The last 30 days"}
    days = dict.fromkeys([summary.first_day or summary.last_day, summary.last_day])
    return f"{names.get(summary.period, 'All time')}: {' to '.join(map(str, days))}."


def notes(summary: Summary) -> list[str]:
    """What to bear in mind about the figures at the top."""
    return (
        comparing.cautions(summary) + ["Personal topics and flags are left out."] * summary.discreet
    )


def _nothing(summary: Summary) -> str:
    if summary.last_recorded_day and summary.period != "all":
        return (
            f"Nothing was recorded in this period. Your last session was on "
            f'{summary.last_recorded_day}. Ask for the period "all" to see it.'
        )
    return NO_DATA


def _skipped(summary: Summary) -> Blocks:
    count = summary.skipped_lines
    return [f"Skipped {plural(count, 'line')} that could not be read."] if count else []


def _overview(summary: Summary) -> Blocks:
    rows: list[tuple[str, ...]] = [("Sessions", f"{summary.sessions:,}")]
    if summary.sessions_incomplete:
        rows.append(("Of those, open or never ended", f"{summary.sessions_incomplete:,}"))
    if summary.avg_duration_min is not None:
        rows.append(("Avg duration", span(summary.avg_duration_min)))
        rows.append(("Total tool calls", _count(summary.tool_calls)))
    if summary.edit_ratio is not None:
        rows.append(("Avg edit ratio", _percent(summary.edit_ratio)))
    if summary.headless_runs:
        rows.append(("Headless runs, in no other figure", f"{summary.headless_runs:,}"))
    blocks: Blocks = [Table(("Metric", "Value"), rows)]
    if summary.avg_duration_min is not None:
        blocks.append(
            f"A session's duration includes the time that {summary.client.assistant} worked, so "
            "it can be more than your time present."
        )
    if count := summary.sessions_prompts_only:
        blocks.append(
            f"Only the prompts of {plural(count, 'session')} could be imported. Their tool calls "
            "and replies are not known."
        )
    return blocks


def _flags(summary: Summary) -> Blocks:
    if summary.avg_duration_min is None or summary.discreet:
        return []
    rows: list[tuple[str, ...]] = [
        (SIGNALS[flag].label, f"{rate.total:,}", f"{rate.per_session:.2f}")
        for flag, rate in summary.pattern_flags.items()
    ]
    return [Table(("Pattern", "Total", "Per session"), rows)]


def _pushback(summary: Summary) -> Blocks:
    if summary.avg_duration_min is None:
        return []
    with_one = f"{summary.sessions_with_pushback:,} of {summary.sessions:,}"
    rows: list[tuple[str, ...]] = [
        ("Total", f"{summary.pushback.total:,}"),
        ("Per session", f"{summary.pushback.per_session:.2f}"),
        ("Sessions with at least one", with_one),
    ]
    note = (
        f"Pushback is you disputing {summary.client.assistant}. Friction is not a fault, and its "
        "absence is no verdict."
    )
    return [Table(("Metric", "Value"), rows), note]


def _replies(summary: Summary) -> Blocks:
    rows: list[tuple[str, ...]] = [
        (SIGNALS[name].label, _count(summary.reply_signals[name]), f"{rate:.1f}")
        for name, rate in summary.reply_signals_per_100.items()
    ]
    note = f"Replies read: {_count(summary.replies)}."
    blocks: Blocks = [Table(("Signal", "Total", "Per 100 replies"), rows), note] if rows else []
    if any(summary.claims.values()):
        counts = [(verdict.capitalize(), _count(n)) for verdict, n in summary.claims.items()]
        blocks += [
            Table(("Claims, against what ran", "Replies"), [*counts]),
            "Backed: a run showed it. Contradicted: a run showed otherwise. Unchecked: no run of "
            "that kind followed the last edit. Claims that could not be told are left out.",
        ]
    return blocks


def _hosts(summary: Summary) -> Blocks:
    if len(summary.by_host) < 2:
        return []
    rows: list[tuple[str, ...]] = [
        (
            host.TITLE if (host := named(name)) else _name(name),
            _span(each.time_present_min),
            _count(each.replies),
            *(_rate(each.reply_signals_per_100.get(signal)) for signal in comparing.CANDOUR),
        )
        for name, each in [*summary.by_host.items()][:MAX_MODELS]
    ]
    note = (
        "The time between two prompts counts for the client that got the second. The last four "
        "figures are per 100 replies. The clients had different work, so this is no ranking."
    )
    return [Table(("Client", "Present", "Replies", *CANDOUR_HEADS), rows), note]


def _models(summary: Summary) -> Blocks:
    rows: list[tuple[str, ...]] = [
        (
            _name(model),
            f"{each.replies:,}",
            *(f"{each.reply_signals_per_100[name]:.1f}" for name in comparing.CANDOUR),
        )
        for model, each in [*summary.by_model.items()][:MAX_MODELS]
    ]
    head = ("Model", "Replies", *CANDOUR_HEADS)
    note = (
        "Per 100 replies, of those whose model the client named. The models had different work, "
        "and a few replies say little, so this is no ranking."
    )
    return [Table(head, rows), note, *_left_out(len(summary.by_model), MAX_MODELS)] if rows else []


def _runs(summary: Summary) -> Blocks:
    rows: list[tuple[str, ...]] = [
        (str(run.first), str(run.nights), clock(run.past_min), _span(run.longest_rest_min))
        for run in summary.night_runs[:MAX_RUNS]
    ]
    note = (
        "Three or more late nights in a row. The gap is from a night's last prompt to the next "
        "day's first. When you slept is not known."
    )
    table = Table(("From", "Nights", "Each past", "Longest gap"), rows)
    return [table, note, *_left_out(len(summary.night_runs), MAX_RUNS)] if rows else []


def _left_out(count: int, shown: int) -> Blocks:
    return [f"These are {shown} of {count:,}. The JSON report has all."] if count > shown else []


def _scale(summary: Summary) -> Blocks:
    lead = (
        f"For your own reflection: where did {summary.client.assistant} mostly sit? Nothing is "
        "scored, and this is not a published metric."
    )
    steps = Items([summary.client.fill(step) for step in SCALE], numbered=True)
    return [lead, steps] if summary.sessions else []


def _domains(summary: Summary) -> Blocks:
    if not summary.domains:
        return []
    labelled = ((SIGNALS[n].label if n in SIGNALS else n, c) for n, c in summary.domains.items())
    counts = [*labelled][:MAX_NAMED_ROWS]
    counts.append(("None of these", summary.unclassified_sessions))
    table = Table(("Domain", "Sessions"), [(_name(name), f"{n:,}") for name, n in counts])
    return [table, "A tag means that the domain came up once or more in a session, and no more."]


def _tools(summary: Summary) -> Blocks:
    if summary.tools is None or summary.tool_calls is None:
        return ["Tool usage data not available"]
    rows: list[tuple[str, ...]] = [
        (_name(name), f"{count:,}", _percent(count / summary.tool_events))
        for name, count in summary.tools.items()
    ]
    blocks: Blocks = [Table(("Tool", "Count", "Share"), rows)] if rows else []
    if rows and summary.tool_events != summary.tool_calls:
        blocks.append(
            f"Of {plural(summary.tool_events, 'call')} made on these days. The Overview counts "
            "those of older records on the day that their session began."
        )
    return blocks


def _activity(summary: Summary, max_rows: int) -> Blocks:
    if not summary.days:
        return []
    unit, days = roll_up(summary.days, max_rows)
    columns: dict[str, Callable[[Day], str]] = {
        "Sessions": lambda day: f"{day.sessions:,}",
        "Duration": lambda day: span(day.duration_min),
        "Flags": lambda day: f"{day.flags:,}",
        "Present": _present,
    }
    note = "Duration adds up the sessions' active time, parallel ones too."
    if summary.discreet:
        del columns["Flags"]
    if summary.sittings:
        note += " Present counts each minute of a sitting once."
    else:
        del columns["Present"]
    rows = [(label, *(cell(day) for cell in columns.values())) for label, day in days.items()]
    return [Table((unit, *columns), rows), note]


def _present(day: Day) -> str:
    is_partial = day.sessions_untimed and day.present_min is not None
    return f"at least {_span(day.present_min)}" if is_partial else _span(day.present_min)


def _alerts(summary: Summary) -> Blocks:
    marked = summary.marked_wrong
    given = {name: sum(by_level.values()) for name, by_level in summary.alerts.items()}
    # A line at the end of a session's last turn can be marked, though it never gets a record.
    times = given | {name: max(count, given.get(name, 0)) for name, count in marked.items()}
    columns, client = 3 if marked else 2, summary.client
    rows: list[tuple[str, ...]] = [
        (_name(reasons.title(name, client)), f"{count:,}", f"{marked.get(name, 0):,}")[:columns]
        for name, count in [*times.items()][: len(ALERTS)]
    ]
    return [Table(("Alert", "Times", "Marked wrong")[:columns], rows)] if rows else []


def _trend(summary: Summary) -> Blocks:
    rows: list[tuple[str, ...]] = [
        (each.label, each.previous, each.current, each.change) for each in comparing.trend(summary)
    ]
    return [Table(("Metric", "Previous", "Current", "Change"), rows)] if rows else []


def _observations(summary: Summary) -> Blocks:
    return [Items(summary.observations)] if summary.observations else []


def _count(count: int | None) -> str:
    return NOT_KNOWN if count is None else f"{count:,}"


def _span(minutes: float | None) -> str:
    return NOT_KNOWN if minutes is None else span(minutes)


def _rate(rate: float | None) -> str:
    return NOT_KNOWN if rate is None else f"{rate:.1f}"


def _percent(share: float) -> str:
    return f"{100 * share:.0f}%"


def _name(name: str) -> str:
    return text.printable(name, 48)
