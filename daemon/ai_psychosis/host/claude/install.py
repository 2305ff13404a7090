"""Register the plugin with Claude Code, and find out what is registered."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.text import shown
from .. import claude, folders
from ..folders import MARKETPLACE, PLUGIN, PLUGIN_ID
from ..installing import InstallError, copy_dir, copy_plugin, run_client
from ..protocol import Verdict
from . import client_settings

PROGRAM = "claude"
ORIGINAL_ID = "ai-psychosis@ktg-plugin-marketplace"
OLDEST_CLIENT = "2.1.240"  # much older ones reject all our hooks, or can be blocked by them
UPDATE = "Run `claude update`."


def register() -> None:
    if problem := too_old():
        raise InstallError(f"{problem} {UPDATE}")
    copy_plugin(copy := copy_dir(claude))
    run_client(PROGRAM, "plugin", "marketplace", "add", str(copy))
    run_client(PROGRAM, "plugin", "install", PLUGIN_ID)


def unregister() -> bool:
    was_installed = PLUGIN_ID in installed()
    # First, since removing the marketplace would delete an installed plugin's data.
    if was_installed:
        run_client(PROGRAM, "plugin", "uninstall", PLUGIN_ID, "--keep-data")
    if MARKETPLACE in _client_file("known_marketplaces.json"):
        run_client(PROGRAM, "plugin", "marketplace", "remove", MARKETPLACE)
    return was_installed


def installed() -> list[str]:
    plugins = _client_file("installed_plugins.json").get("plugins", {})
    return [name for name in plugins if name.startswith(f"{PLUGIN}@") and name != ORIGINAL_ID]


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


def verdicts(project_dir: str) -> Iterator[Verdict]:
    ours, enabled = installed(), client_settings.enabled(project_dir)
    if in_use := [name for name in ours if name in enabled]:
        yield Verdict("plugin", f"{shown(in_use[0])} is installed and enabled in Claude Code")
    elif ours:
        yield Verdict("plugin", "it is disabled.", f"Run `claude plugin enable {shown(ours[0])}`.")
    if ORIGINAL_ID in enabled:
        yield Verdict(
            "plugin",
            "the original plugin is enabled as well, so alerts come twice.",
            f"Run `ai-psychosisd import`, then `claude plugin disable {ORIGINAL_ID}`.",
        )
    if problem := too_old():
        yield Verdict("client", problem, UPDATE)
    for key, path in client_settings.hook_stoppers(project_dir).items():
        remedy = "Remove it, or ask whoever manages that file."
        yield Verdict("client", f"{key} in {shown(str(path))} stops the plugin's hooks.", remedy)


def left_behind(project_dir: str) -> list[str]:
    return [
        f"The statusLine in {shown(str(path))} still runs ai-psychosisd. Remove it there."
        for path in client_settings.status_lines(project_dir)
    ]


def too_old() -> str | None:
    """What is wrong with the version of the client on the PATH, if there is one and it says."""
    try:
        found = re.search(r"([0-9]+)\.([0-9]+)\.([0-9]+)", run_client(PROGRAM, "--version"))
    except (InstallError, OSError):
        return None
    if not found or tuple(map(int, found.groups())) >= tuple(map(int, OLDEST_CLIENT.split("."))):
        return None
    return f"Claude Code {found[0]} is too old: the plugin needs {OLDEST_CLIENT} or newer."


def _client_file(name: str) -> dict[str, Any]:
    return client_settings.read(Path(folders.plugins_dir(claude), name))
