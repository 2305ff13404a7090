"""Run the plugin's real hook commands as the client would, in a throw-away folder."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..host import install
from ..server import control
from ..store.live import Store

HOOK_TIMEOUT_S = 60


class Trial:
    def __init__(self, folder: Path, plugin_root: Path, python: str) -> None:
        self.config_dir = folder
        self.store = Store(str(folder / "data"))
        self._table = json.loads((plugin_root / "plugin" / "hooks.json").read_text("utf-8"))[
            "hooks"
        ]
        self._environment = os.environ | {
            "AI_PSYCHOSIS_PYTHON": python,
            "CLAUDE_PLUGIN_ROOT": plugin_root.as_posix(),
            "CLAUDE_PLUGIN_DATA": self.store.folder,
            "CLAUDE_CONFIG_DIR": str(folder),
            "CLAUDE_PROJECT_DIR": str(folder),
            "CLAUDE_CODE_SESSION_ATTENDED": "1",
        }

    def fire(self, event: str, **fields: object) -> dict[str, Any]:
        """What the hooks print as JSON."""
        payload = json.dumps({"session_id": "trial", "hook_event_name": event, **fields}).encode()
        printed: dict[str, Any] = {}
        for hook in self._table[event][0]["hooks"]:
            done = subprocess.run(
                [shell() or "sh", "-c", hook["command"]],
                input=payload,
                env=self._environment,
                capture_output=True,
                timeout=HOOK_TIMEOUT_S,
            )
            if done.stdout.startswith(b"{"):
                printed |= json.loads(done.stdout)
        return printed


def shell() -> str | None:
    """On Windows this is Git Bash, which is seldom on the PATH itself."""
    if found := shutil.which("sh") or shutil.which("sh", path=os.defpath):
        return found
    git = shutil.which("git")
    return shutil.which("sh", path=Path(git).parent.parent / "bin") if git else None


@contextmanager
def trial(python: str, plugin_root: Path | None = None) -> Iterator[Trial]:
    """Without `plugin_root`, on a copy of this package as `install` would lay it out."""
    with tempfile.TemporaryDirectory(prefix="ai-psychosis-", ignore_cleanup_errors=True) as folder:
        if not plugin_root:
            install.copy_plugin(plugin_root := Path(folder, "plugin"))
        run = Trial(Path(folder), plugin_root, python)
        try:
            yield run
        finally:
            control.stop(run.store)
