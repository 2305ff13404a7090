"""The commands that look at the daemon, start it and stop it."""

from typing import Annotated

import typer
from msgspec import structs

from ..base import system, text
from ..engine.wording import plural, span
from ..host import folders
from ..server import control, lifecycle
from ..service import Service
from ..service import status as state
from ..store import log, model
from ..store.live import Store
from ..store.records import local
from .common import CommandError, DataDir, as_json, store_in

NOT_RUNNING = 3
ALERT_TIME = "%Y-%m-%d %H:%M"


def status(
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Show the daemon, this sitting and recent alerts. Exits 3 if no daemon runs.

    Example: ai-psychosisd status --json
    """
    store = store_in(data_dir)
    facts = control.facts(store)
    now = state.snapshot(Service(store.folder), folders.config_dir(), folders.working_dir())
    if json:
        daemon = structs.asdict(facts or state.DaemonFacts())
        print(as_json({"running": bool(facts), **daemon, **structs.asdict(now)}, indent=2))
    else:
        print(_daemon_line(facts), *_state_lines(now), sep="\n")
    raise typer.Exit(0 if facts else NOT_RUNNING)


def _daemon_line(facts: state.DaemonFacts | None) -> str:
    if not facts:
        return "Daemon: not running. The next hook starts one."
    latency = "".join(f", {name} {ms:g} ms" for name, ms in facts.latency_ms.items())
    return (
        f"Daemon: running, version {facts.version}, pid {facts.pid}, at {facts.address}\n"
        f"Up: {span((facts.uptime_s or 0) / 60)}, {plural(facts.events, 'event')}{latency}"
    )


def _state_lines(now: state.Snapshot) -> list[str]:
    sitting = (
        now.sitting
        and f"{span(now.sitting['minutes'])}, {plural(now.sitting['prompts'], 'prompt')}"
    )
    lines = [
        f"Data: {now.data_dir}" + ("" if now.recording else " (not recording; doctor says why)"),
        f"Model: {model.described(now.model)}"
        + (f" ({now.model_name})" * (now.model == model.READY)),
        "Its readings: {late:,} late, {dropped:,} dropped".format_map(now.readings),
        f"Live sessions: {now.live_sessions}",
        f"This sitting: {sitting or 'none'}",
        f"Events handled without a daemon: {now.fallbacks:,}",
    ]
    if now.snoozed_until:
        lines.append(f"Snoozed until: {local(now.snoozed_until, None):{ALERT_TIME}}")
    if passed := [f"{name} ({plural(n, 'time')})" for name, n in now.limits_passed.items() if n]:
        lines.append(f"Limits passed: {', '.join(passed)}")
    lines.append("Recent alerts:" if now.recent_alerts else "Recent alerts: none")
    for alert in now.recent_alerts:
        when = local(alert.ts, alert.utc_offset_min)
        lines.append(f"  {when:{ALERT_TIME}}  {text.printable(f'{alert.id} ({alert.level})')}")
    return lines


def start(data_dir: DataDir = None) -> None:
    """Start the daemon in the background. Hooks do this by themselves."""
    store = store_in(data_dir)
    system.private_temp_dir()
    try:
        print(f"The daemon is running (pid {control.start(store).pid}).")
    except control.StuckError:
        raise CommandError(
            f"No daemon answers. See {store.path(log.FILE_NAME)}, or run `ai-psychosisd serve`."
        ) from None


def stop(data_dir: DataDir = None) -> None:
    """Stop the daemon. The next hook starts another."""
    print("The daemon has stopped." if halt(store_in(data_dir)) else "No daemon was running.")


def halt(store: Store) -> bool:
    try:
        return control.stop(store)
    except control.StuckError:
        raise CommandError(
            f"The daemon does not answer. End it by its process id, which is in brackets in "
            f"{store.path(log.FILE_NAME)}."
        ) from None


def serve(data_dir: DataDir = None) -> None:
    """Run the daemon in the foreground, until Ctrl-C or until it is idle."""
    from ..server import daemon

    if daemon.idle_seconds() is None:
        raise CommandError("Set AI_PSYCHOSIS_IDLE_SECONDS to a number of seconds, such as 1800.")
    service = Service(store_in(data_dir).folder)
    service.store.prepare()
    if (lock := lifecycle.take_lock(service.store)) is None:
        raise CommandError("A daemon already has this data folder. Run `ai-psychosisd stop` first.")
    print(f"Serving {service.store.folder}", flush=True)
    daemon.serve(service, lock)
