"""What installing has in common in every client: the plugin's files, and running its program."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .. import link
from ..base import files, text
from . import HOSTS, folders
from .folders import INTERPRETER_FILE, PLUGIN
from .protocol import Host

PLUGIN_FILES = (
    *(name for host in HOSTS for name in host.PLUGIN_FILES),
    *("plugin", "shim", "skills", "LICENSE", "requirements.txt", "requirements-model.txt"),
)
CLIENT_TIMEOUT_S = 120
INSTALL = "Run `ai-psychosisd install`."


class InstallError(Exception):
    """The message gives the cause and the remedy."""


def on_path(program: str) -> str:
    if not (found := shutil.which(program)):
        raise InstallError(f"`{program}` is not on the PATH. Install it, then run this again.")
    return found


def run_client(program: str, *words: str) -> str:
    """What the client prints for that command."""
    command = f"`{program} {' '.join(words)}`"
    try:
        done = subprocess.run(
            [on_path(program), *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=CLIENT_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise InstallError(f"{command} did not finish. Run it yourself to see why.") from None
    if done.returncode:
        said = text.printable(" ".join((done.stderr or done.stdout).split()), 300)
        raise InstallError(f"{command} failed: {said}. Mend that and try again.")
    return done.stdout


def copy_dir(host: Host) -> Path:
    """The marketplace that `install` gives the client."""
    return Path(folders.home(host), f"{PLUGIN}-plugin")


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


def record_interpreter(own_data: str) -> None:
    """Have one client's hooks run on this Python."""
    os.makedirs(own_data, 0o700, exist_ok=True)
    line = os.fsencode(Path(sys.executable).as_posix()) + b"\n"
    files.replace(os.path.join(own_data, INTERPRETER_FILE), line)


def forget_interpreter(own_data: str) -> None:
    """Sessions that are still open go on firing the hooks. With no interpreter they do nothing."""
    files.remove(os.path.join(own_data, INTERPRETER_FILE))


def interpreter(own_data: str) -> str:
    """What the launcher would run."""
    recorded = os.fsdecode(files.read(os.path.join(own_data, INTERPRETER_FILE)) or b"")
    return os.environ.get("AI_PSYCHOSIS_PYTHON") or recorded.partition("\n")[0]


def remove_copies(host: Host, own_data: str) -> None:
    """Last of all: the running command line may be one of them."""
    files.remove(os.path.join(own_data, "ai-psychosisd"))
    shutil.rmtree(os.path.join(own_data, "setup"), ignore_errors=True)
    if not (copy := copy_dir(host)).is_dir():
        return
    # Open sessions go on firing the hooks. A client shows an error for each if the plugin's
    # folder is gone, or if a hook does not read its input.
    shutil.rmtree(copy, ignore_errors=True)
    (copy / "shim").mkdir(parents=True, exist_ok=True)
    for name in ("launch.sh", "setup.sh"):
        (copy / "shim" / name).write_bytes(b"cat >/dev/null\n")
