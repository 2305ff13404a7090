"""Register the plugin with Codex, and find out what is registered."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.text import shown
from .. import codex, folders
from ..folders import MARKETPLACE, PLUGIN, PLUGIN_ID
from ..installing import InstallError, copy_dir, copy_plugin, run_client
from ..protocol import Verdict
from . import app_server

PROGRAM = app_server.PROGRAM
TRUST = "Start Codex and trust them when it asks, or run `ai-psychosisd install --host codex`."


def register() -> None:
    """Codex runs no hook that is not trusted. Whoever installs ours means them to run."""
    copy_plugin(copy := copy_dir(codex))
    if _has_marketplace():  # the client would refuse the same name from another source
        run_client(PROGRAM, "plugin", "marketplace", "remove", MARKETPLACE)
    run_client(PROGRAM, "plugin", "marketplace", "add", str(copy))
    run_client(PROGRAM, "plugin", "add", PLUGIN_ID)
    with app_server.connected() as ask:
        hooks = _hooks(ask, [PLUGIN_ID], folders.home(codex))
        if not hooks:
            raise InstallError("Codex has the plugin but lists none of its hooks. Update Codex.")
        hashes = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        edit = {"keyPath": "hooks.state", "value": hashes, "mergeStrategy": "upsert"}
        ask("config/batchWrite", {"edits": [edit]})


def unregister() -> bool:
    was_installed = PLUGIN_ID in installed()
    if was_installed:
        run_client(PROGRAM, "plugin", "remove", PLUGIN_ID)
    if was_installed and _has_marketplace():
        run_client(PROGRAM, "plugin", "marketplace", "remove", MARKETPLACE)
    return was_installed


def installed() -> list[str]:
    return [f"{PLUGIN}@{each.parent.name}" for each in sorted(_cache().glob(f"*/{PLUGIN}"))]


def root_in_use(plugin_id: str) -> Path | None:
    """The client runs a copy, in a folder named for its version."""
    versions = (_cache() / plugin_id.partition("@")[2] / PLUGIN).glob("*/shim")
    return max((each.parent for each in versions), key=os.path.getmtime, default=None)


def verdicts(project_dir: str) -> Iterator[Verdict]:
    if not (ours := installed()):
        return
    try:
        with app_server.connected() as ask:
            hooks = _hooks(ask, ours, project_dir or folders.home(codex))
    except InstallError as error:
        yield Verdict("client", "Codex could not be asked about the plugin's hooks.", str(error))
        return
    if not hooks or not all(hook["enabled"] for hook in hooks):
        remedy = "Switch them on in Codex, under /plugins and /hooks."
        yield Verdict("plugin", "it is disabled in Codex, or some of its hooks are.", remedy)
    elif any(hook["trustStatus"] not in ("trusted", "managed") for hook in hooks):
        yield Verdict("plugin", "Codex does not trust its hooks, so they do not run.", TRUST)
    else:
        yield Verdict("plugin", f"{shown(hooks[0]['pluginId'])} is installed and trusted in Codex")


def left_behind(project_dir: str) -> list[str]:
    return []


def _hooks(ask: app_server.Ask, plugin_ids: list[str], folder: str) -> list[dict[str, Any]]:
    listed = ask("hooks/list", {"cwds": [folder]})["data"]
    return [hook for each in listed for hook in each["hooks"] if hook.get("pluginId") in plugin_ids]


def _has_marketplace() -> bool:
    lines = run_client(PROGRAM, "plugin", "marketplace", "list").splitlines()
    return any(line.split()[:1] == [MARKETPLACE] for line in lines)


def _cache() -> Path:
    return Path(folders.plugins_dir(codex), "cache")
