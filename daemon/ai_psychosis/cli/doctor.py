"""Check an installation. Each verdict that is not fine names its cause and its remedy."""

import os
import shutil
import stat
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ..base import files, system
from ..base.text import shown
from ..config import FILE_NAME, Config
from ..engine.wording import plural
from ..host import HOSTS, folders, installing
from ..host.installing import INSTALL
from ..host.protocol import Host, Verdict
from ..server import control
from ..service import notices
from ..store import model, records
from ..store.history import Lines
from ..store.live import LOCK_FILE, PATIENT_LOCK_WAIT_S, Store
from . import trial
from .common import detector_for, hosts_on_path, own_data_dir, titles
from .model import loaded_state, reach


def examine(
    store: Store,
    config: Config,
    project_dir: str,
    only: Host | None = None,
    data_dir: str | None = None,
) -> Iterator[Verdict]:
    having = [host for host in HOSTS if host.installation().installed()]
    checked = [only] if only else having or hosts_on_path() or folders.with_home()
    if lacking := [host for host in checked if host not in having]:
        yield Verdict("plugin", f"it is not installed in {titles(lacking, 'or')}.", INSTALL)
    for host in checked:
        for verdict in _in_client(host, own_data_dir(host, data_dir), project_dir):
            client_is_clear = len(checked) == 1 or verdict.subject in ("plugin", "client")
            subject = verdict.subject if client_is_clear else f"{verdict.subject} ({host.TITLE})"
            yield Verdict(subject, verdict.fact, verdict.remedy)
    for host in [] if only else hosts_on_path():
        if host not in checked:
            adds = f"`ai-psychosisd install --host {host.NAME}` adds it"
            yield Verdict("plugin", f"{host.TITLE} is here without it; {adds}")
    yield from _second_copies(store, config)
    yield _socket_folder()
    yield from _data(store)
    yield from _model(config)
    problems = config.problems + detector_for(config).problems
    yield from (Verdict("config", problem, "Edit the file.") for problem in problems)
    if config.overruled:
        yield Verdict("config", notices.overruled(config.overruled))
    elif not problems:
        yield Verdict("config", "no problems")


def _in_client(host: Host, own_data: str, project_dir: str) -> Iterator[Verdict]:
    installation, python = host.installation(), installing.interpreter(own_data)
    yield from installation.verdicts(project_dir)
    interpreter = _interpreter(python, own_data)
    yield interpreter
    if not interpreter.remedy:
        ours = installation.installed()
        yield _round_trip(host, installation.root_in_use(ours[0]) if ours else None, python)


def _second_copies(store: Store, config: Config) -> Iterator[Verdict]:
    """The clients share one history and one config."""
    for _, folder in folders.other_histories(store.folder):
        fact = f"the history in {shown(folder)} has not been moved into the shared one."
        yield Verdict("data", fact, "Check that both folders are writable, and run this again.")
    in_use = Path(config.sources[0].path)
    for path in (Path(folders.home(host), FILE_NAME) for host in HOSTS):
        if os.path.isfile(path) and os.path.isfile(in_use) and not path.samefile(in_use):
            remedy = f"Move what you want of it to {shown(str(in_use))}, and delete it."
            yield Verdict("config", f"{shown(str(path))} is not read.", remedy)


def _interpreter(python: str, own_data: str) -> Verdict:
    if not python:
        failure = (files.read(f"{own_data}/setup/failure") or b"").decode("utf-8", "replace")
        if failure:
            return Verdict("interpreter", "set-up failed:", shown(failure))
        return Verdict("interpreter", "none is recorded for the hooks.", INSTALL)
    remedy = (
        "Correct or unset AI_PSYCHOSIS_PYTHON."
        if os.environ.get("AI_PSYCHOSIS_PYTHON")
        else INSTALL
    )
    probe = "import msgspec, yaml, platform; print(platform.python_version())"
    try:
        done = subprocess.run([python, "-c", probe], capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return Verdict("interpreter", f"{shown(python)} is gone, or does not run.", remedy)
    if done.returncode:
        return Verdict("interpreter", f"{shown(python)} lacks the plugin's packages.", remedy)
    return Verdict("interpreter", f"{shown(python)} (Python {done.stdout.strip()})")


def _round_trip(host: Host, root: Path | None, python: str) -> Verdict:
    if not trial.shell():
        return Verdict("hook", "there is no sh to run it.", "Install Git for Windows (Git Bash).")
    try:
        with trial.trial(python, root, host) as run:
            if "hookSpecificOutput" not in run.fire("UserPromptSubmit", prompt="I'm exhausted"):
                return Verdict("hook", "a trial prompt gave no alert.", INSTALL)
            control.start(run.store)
            began = time.monotonic()
            run.fire("PostToolUse", tool_name="Read")
            took_ms = (time.monotonic() - began) * 1000
    except OSError:
        return Verdict("hook", f"the plugin's files in {shown(str(root))} cannot be read.", INSTALL)
    except (control.StuckError, subprocess.TimeoutExpired):
        return Verdict("hook", "no daemon started.", "Run `ai-psychosisd serve` to see why.")
    return Verdict("hook", f"a trial prompt gave its alert, and a warm hook took {took_ms:.0f} ms")


def _model(config: Config) -> Iterator[Verdict]:
    """Doing without it is no fault, but one that is there, or was asked for, should work."""
    in_use = model.in_use(config.model_name)
    found = loaded_state(in_use) if config.model else model.DECLINED
    fact, _, remedy = model.described(found).partition(" Run ")
    failure = model.last_failure() and f" Installing it failed: {shown(model.last_failure())}"
    if found in (model.DAMAGED, model.NO_PACKAGES) or (found == model.MISSING and failure):
        yield Verdict("model", fact + failure, f"Run {remedy}")
    elif found == model.READY and in_use.name != config.model_name:
        fact = f"the {config.model_name} one is not installed, so the English one is used."
        yield Verdict("model", fact + failure, "Run `ai-psychosisd model install`.")
    elif found == model.READY:
        yield Verdict("model", f"ready. {reach(in_use)}")
    else:
        yield Verdict("model", model.described(found))


def _socket_folder() -> Verdict:
    try:
        return Verdict("daemon", f"{shown(system.private_temp_dir())} is private")
    except OSError as error:
        remedy = "Remove that folder, or set AI_PSYCHOSIS_RUNTIME_DIR to a short path of your own."
        return Verdict("daemon", f"hooks run without one: {shown(str(error))}.", remedy)


def _data(store: Store) -> Iterator[Verdict]:
    folder = shown(store.folder)
    if not os.path.lexists(store.folder):
        yield Verdict("data", f"{folder} will be made by the first session")
        return
    if cause := _why_unwritable(store):
        remedy = f"Free some space if the disk is full; otherwise run `chmod -R u+rwX {folder}`."
        yield Verdict("data", f"{folder} is not writable ({cause}).", remedy)
        return
    if (lock := system.take_lock(store.path(LOCK_FILE), PATIENT_LOCK_WAIT_S / 5)) is None:
        remedy = "End the stuck process; daemon.log in that folder has the daemon's process id."
        yield Verdict("data", f"a process keeps {folder} locked.", remedy)
    else:
        os.close(lock)
    lines = [Lines(store.path(name), kind) for kind, name in records.FILES.items()]
    kept = [each.path for each in lines if os.path.exists(each.path)]
    if os.name == "posix" and any(os.stat(path).st_mode & 0o077 for path in kept):
        yield Verdict("data", "other users may read its files.", f"Run `chmod -R go= {folder}`.")
    total = sum(len(batch) for each in lines for batch in each.batches())
    skipped = sum(each.skipped for each in lines)
    unread = f", and {plural(skipped, 'line')} that reports skip" if skipped else ""
    yield Verdict("data", f"{folder} holds {plural(total, 'record')}{unread}")


def _why_unwritable(store: Store) -> str | None:
    try:
        if not os.stat(store.folder).st_mode & stat.S_IWUSR:
            return "it is read-only"
        if not shutil.disk_usage(store.folder).free:
            return "the disk is full"
        with tempfile.TemporaryFile(dir=store.folder, buffering=0) as probe:
            probe.write(b"\n")
        for path in map(store.path, (LOCK_FILE, *records.FILES.values())):
            if os.path.exists(path):
                os.close(os.open(path, os.O_WRONLY))
    except OSError as error:
        return error.strerror
    return None
