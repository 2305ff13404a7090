"""Register the plugin with the client, and find out what is registered."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from .. import link
from ..base import files, text
from ..store.live import Store
from . import client_settings, folders
from .folders import INTERPRETER_FILE, MARKETPLACE, PLUGIN, PLUGIN_ID

PLUGIN_FILES = (
    ".claude-plugin",
    "commands",
    "plugin",
    "shim",
    "skills",
    "LICENSE",
    "requirements.txt",
    "requirements-model.txt",
)
CLIENT_TIMEOUT_S = 120
OLDEST_CLIENT = "2.1.240"  # much older ones reject all our hooks, or can be blocked by them
UPDATE = "Run `claude update`."


class InstallError(Exception):
    """The message gives the cause and the remedy."""


def copy_dir() -> Path:
    return Path(folders.config_dir(), f"{PLUGIN}-plugin")


def register(store: Store) -> None:
    _client()
    if problem := too_old():
        raise InstallError(f"{problem} {UPDATE}")
    copy_plugin(copy_dir())
    _plugin_command("marketplace", "add", str(copy_dir()))
    _plugin_command("install", PLUGIN_ID)
    store.prepare()
    files.replace(
        store.path(INTERPRETER_FILE), os.fsencode(Path(sys.executable).as_posix()) + b"\n"
    )


def unregister(store: Store) -> bool:
    """Whether it was registered. The history is kept."""
    was_installed = PLUGIN_ID in installed()
    # First, since removing the marketplace would delete an installed plugin's data.
    if was_installed:
        _plugin_command("uninstall", PLUGIN_ID, "--keep-data")
    if MARKETPLACE in _client_file("known_marketplaces.json"):
        _plugin_command("marketplace", "remove", MARKETPLACE)
    # Sessions that are still open go on firing the hooks. With no interpreter they do nothing.
    files.remove(store.path(INTERPRETER_FILE))
    return was_installed


def remove_copies(store: Store) -> None:
    """Last of all: the running command line may be one of them."""
    files.remove(store.path("ai-psychosisd"))
    shutil.rmtree(store.path("setup"), ignore_errors=True)
    if not copy_dir().is_dir():
        return
    # Open sessions go on firing the hooks. The client shows an error for each if the plugin's
    # folder is gone, or if a hook does not read its input.
    shutil.rmtree(copy_dir(), ignore_errors=True)
    (copy_dir() / "shim").mkdir(parents=True, exist_ok=True)
    for name in ("launch.sh", "setup.sh"):
        (copy_dir() / "shim" / name).write_bytes(b"cat >/dev/null\n")


def installed() -> list[str]:
    """The ids under which a plugin of this name is installed."""
    plugins = _client_file("installed_plugins.json").get("plugins", {})
    return [name for name in plugins if name.startswith(f"{PLUGIN}@")]


def too_old() -> str | None:
    """What is wrong with the version of the client on the PATH, if there is one and it says."""
    try:
        said = subprocess.run(
            [_client(), "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=CLIENT_TIMEOUT_S,
        ).stdout
    except (InstallError, OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"([0-9]+)\.([0-9]+)\.([0-9]+)", said)
    if not found or tuple(map(int, found.groups())) >= tuple(map(int, OLDEST_CLIENT.split("."))):
        return None
    return f"Claude Code {found[0].decode()} is too old: the plugin needs {OLDEST_CLIENT} or newer."


def root_in_use(plugin_id: str) -> Path | None:
    """From a folder, the client runs the plugin in place; from git, out of its cache."""
    try:
        source = _client_file("known_marketplaces.json")[plugin_id.partition("@")[2]]
        if source["source"]["source"] == "directory":
            return Path(source["installLocation"])
        plugins = _client_file("installed_plugins.json")["plugins"]
        return Path(plugins[plugin_id][0]["installPath"])
    except (LookupError, TypeError):
        return None


def interpreter(store: Store) -> str:
    """What the launcher would run."""
    recorded = os.fsdecode(files.read(store.path(INTERPRETER_FILE)) or b"").partition("\n")[0]
    return os.environ.get("AI_PSYCHOSIS_PYTHON") or recorded


def copy_plugin(target: Path) -> None:
    """A clean copy, because the client would copy a checkout whole, with its .venv."""
    draft = target.with_suffix(".tmp")
    shutil.rmtree(draft, ignore_errors=True)
    leave_out = shutil.ignore_patterns("__pycache__", "_plugin")
    shutil.copytree(
        Path(__file__).parent.parent, draft / "daemon" / "ai_psychosis", ignore=leave_out
    )
    for name in PLUGIN_FILES:
        source = Path(link.plugin_root(), name)
        if source.is_dir():
            shutil.copytree(source, draft / name, ignore=leave_out)
        else:
            shutil.copy(source, draft / name)
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)


def _client() -> str:
    if not (found := shutil.which("claude")):
        raise InstallError("`claude` is not on the PATH. Install Claude Code, then run this again.")
    return found


def _plugin_command(*words: str) -> None:
    command = f"`claude plugin {' '.join(words)}`"
    try:
        done = subprocess.run(
            [_client(), "plugin", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=CLIENT_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise InstallError(f"{command} did not finish. Run it yourself to see why.") from None
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).decode("utf-8", "replace").split())
        raise InstallError(
            f"{command} failed: {text.printable(said, 300)}. Mend that and try again."
        )


def _client_file(name: str) -> dict[str, Any]:
    return client_settings.read(Path(folders.plugins_dir(), name))
