"""The commands that read or change the person's data."""

import os
import sys
import time
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..base import files
from ..base.text import shown
from ..engine.wording import plural
from ..hook.statusline import segment
from ..report import markdown, summary
from ..service import snooze as snoozing
from ..store import purge as purging
from .common import CommandError, DataDir, as_json, config_here, store_in, warn

Format = Literal["markdown", "json", "html"]
FORMAT_BY_SUFFIX: dict[str, Format] = {".json": "json", ".html": "html", ".htm": "html"}


def report(
    period: Annotated[
        Literal["today", "weekly", "monthly", "all"],
        typer.Argument(case_sensitive=False, help="Today, 7 days, 30 days, or everything."),
    ] = "weekly",
    form: Annotated[
        Format | None,
        typer.Option(
            "--format", case_sensitive=False, help="Default: by the file's name, else Markdown."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Write to this file.")
    ] = None,
    discreet: Annotated[
        bool, typer.Option("--discreet", help="Leave out personal topics and flags.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Report on your sessions.

    Example: ai-psychosisd report monthly --format html -o report.html
    """
    store, config, now = store_in(data_dir), config_here(), time.time()
    warn(config.problems)
    if data_dir and not os.path.isdir(store.folder):
        warn([f"{store.folder} does not exist. Check --data-dir."])
    found = summary.compute(store, period, now, time.localtime(now).tm_gmtoff, config, discreet)
    if not (form or output) and sys.stdout.isatty():
        from rich.console import Console

        from ..report import terminal

        terminal.show(found, Console())
        return
    form = form or FORMAT_BY_SUFFIX.get(output.suffix.lower() if output else "")
    if form == "html":
        from ..report import page

        rendered = page.render(found)
    else:
        rendered = as_json(found, indent=2) + "\n" if form == "json" else markdown.render(found)
    if not output:
        sys.stdout.write(rendered)
    elif output.suffix == ".jsonl" and output.resolve().parent == Path(store.folder).resolve():
        raise CommandError("That would overwrite your history. Give -o another file.")
    else:
        output.write_text(rendered, "utf-8")
        print(f"Wrote {output}", file=sys.stderr)


def import_(
    path: Annotated[
        Path | None,
        typer.Argument(
            exists=True,
            help="Transcripts, a history.jsonl, or the original plugin's data folder. "
            "Default: all of these, in each client's own folder.",
        ),
    ] = None,
    include_purged: Annotated[
        bool, typer.Option("--include-purged", help="Bring back sessions that you have purged.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Count your past sessions. Keeps no text, and is safe to interrupt and repeat.

    Example: ai-psychosisd import
    """
    from rich.console import Console
    from rich.progress import Progress

    from .. import importer

    store, config, console = store_in(data_dir), config_here(), Console(stderr=True)
    warn(config.problems)
    sources = importer.find_sources(path, store.folder)
    if path and not (sources.files or sources.orphans or sources.unreadable):
        raise CommandError(
            f"{path} holds nothing to import. Give a folder with .jsonl files in it."
        )
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Importing", total=sum(files.size(str(f)) for f in sources.files))
        done = importer.run(
            sources, store, config, lambda size: progress.advance(task, size), include_purged
        )
    if done.sessions or done.headless or done.tool_calls:
        headless = f", and {plural(len(done.headless), 'headless run')}" if done.headless else ""
        print(
            f"Imported {plural(len(done.sessions), 'session')} with "
            f"{plural(done.prompts, 'prompt')} and {plural(done.tool_calls, 'tool call')}"
            f"{headless}. See `ai-psychosisd report all`."
        )
    elif not done.sittings:
        print("Nothing new to import.")
    if done.sittings:
        print(f"Found {plural(done.sittings, 'sitting')} in the original plugin's sessions.")
    if done.skipped_lines:
        print(f"Skipped {plural(done.skipped_lines, 'line')} that could not be read.")
    if sources.orphans:
        print(f"Skipped {plural(len(sources.orphans), 'subagent file')} whose session is gone.")
    if done.purged:
        print(
            f"Skipped what you have purged of {plural(len(done.purged), 'session')}. "
            "--include-purged brings whole sessions back."
        )
    remedy = "Check its permissions, or where its link leads."
    warn(
        [
            f"Skipped {shown(str(each))}, which could not be read. {remedy}"
            for each in done.unreadable
        ]
    )


def snooze(
    duration: Annotated[str, typer.Argument(help="Such as 30m, 2h or 1d; or off.")] = "1h",
    data_dir: DataDir = None,
) -> None:
    """Silence the alerts about time and pace.

    Example: ai-psychosisd snooze 3h
    """
    if (length_s := snoozing.seconds(duration)) is None:
        raise CommandError(snoozing.USAGE)
    print(snoozing.apply(store_in(data_dir), length_s, time.time()))


def statusline(data_dir: DataDir = None) -> None:
    """Print one short segment for your own status line.

    Example, in settings.json:
      "statusLine": {"type": "command", "command": "ai-psychosisd statusline"}
    """
    print(segment(data_dir))


def purge(
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="Delete only what began before this day.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Delete your history.

    Example: ai-psychosisd purge --before 2026-01-01
    """
    try:
        day = None if before is None else date.fromisoformat(before)
    except ValueError:
        raise CommandError("Give --before a date such as 2026-01-31.") from None
    store = store_in(data_dir)
    if not purging.holds_history(store):
        print(f"There is no history in {store.folder}.")
        return
    what = f"the history before {day}" if day else "all history"
    if not yes and not _confirmed(f"Delete {what} in {store.folder}? [y/N] "):
        raise CommandError("Nothing was deleted. Answer y, or pass --yes.")
    if day:
        print(f"Deleted {plural(purging.before(store, day), 'record')} from before {day}.")
    else:
        purging.everything(store)
        print("Deleted all history.")


def _confirmed(question: str) -> bool:
    if not sys.stdin:
        return False
    try:
        return input(question).strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False
