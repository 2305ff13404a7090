"""What the client's own settings files say about us."""

import json
import sys
from pathlib import Path
from typing import Any

from ...base import text
from .. import claude, folders

HOOK_STOPPERS = ("disableAllHooks", "allowManagedHooksOnly")
MANAGED_DIR = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


def read(path: Path) -> dict[str, Any]:
    """One of the client's JSON files; empty if it is missing or broken."""
    try:
        found = json.loads(text.decode(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def enabled(project_dir: str) -> list[str]:
    """The ids under which a plugin of our name is switched on."""
    switches: dict[str, bool] = {}
    for settings in _in_order(project_dir).values():
        if isinstance(listed := settings.get("enabledPlugins"), dict):
            switches |= listed
    return [name for name, on in switches.items() if on and name.startswith(f"{folders.PLUGIN}@")]


def hook_stoppers(project_dir: str) -> dict[str, Path]:
    """The settings in force that keep a plugin's hooks from running, and the file of each."""
    last_word = {
        key: (path, settings[key])
        for path, settings in _in_order(project_dir).items()
        for key in HOOK_STOPPERS
        if key in settings
    }
    return {key: path for key, (path, value) in last_word.items() if value is True}


def status_lines(project_dir: str) -> list[Path]:
    """The files whose status line runs our command."""
    found = _in_order(project_dir).items()
    return [path for path, each in found if "ai-psychosisd" in str(each.get("statusLine"))]


def _in_order(project_dir: str) -> dict[Path, dict[str, Any]]:
    """A later file overrides an earlier one."""
    own, managed = Path(folders.home(claude)), Path(MANAGED_DIR)
    paths = [own / "settings.json"]
    if project_dir:
        paths += [Path(project_dir, ".claude", f"settings{kind}.json") for kind in ("", ".local")]
    paths += [managed / "managed-settings.json", *sorted(managed.glob("managed-settings.d/*.json"))]
    return {path: read(path) for path in paths}
