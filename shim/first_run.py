"""Build the plugin's private environment in the background, from pinned hashes.

This runs on whatever Python is at hand, back to 3.9, and looks for a newer one to build with.
Its working folder is `setup` in the data folder.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from glob import glob
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "daemon"))

from ai_psychosis import host as hosts  # noqa: E402
from ai_psychosis.base import system  # noqa: E402

OLDEST = (3, 10)
# The pinned ONNX Runtime has no wheel for a later one; on macOS, none that every Mac can use.
NEWEST_FOR_MODEL = (3, 13) if sys.platform == "darwin" else (3, 14)
STEP_TIMEOUT_S, MODEL_TIMEOUT_S = 600, 3600
MODEL_FAILED, CUT_SHORT = 3, -1  # exit statuses
GET_MODEL = (
    "import os, sys; sys.path.insert(0, sys.argv[1]); from ai_psychosis.cli import model; "
    f"os.environ[{hosts.DATA_VARIABLE!r}] = sys.argv[2]; "
    f"sys.exit({MODEL_FAILED} if model.install_if_wanted(None) else 0)"
)
ELSEWHERE = (
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "~/.local/bin",
    "~/.pyenv/versions/*/bin",
    "~/.asdf/installs/python/*/bin",
    "~/.local/share/uv/python/*/bin",
    "~/.local/share/mise/installs/python/*/bin",
)
ANNOUNCEMENT = (
    "fetching its Python packages, and a small local model from Hugging Face (about 100 MB in "
    "all, or 550 with `model: multilingual`; `model: false` declines the model), in the "
    "background, once. Its rules for the assistant are on already; alerts and recording start "
    "when that is done."
)
AGAIN = "It tries again in your next session."
NO_PYTHON = "it needs Python 3.10 or newer, and found none. Install one."
NO_MODEL = "its local model could not be installed. `ai-psychosisd doctor` says why."
NO_VENV = "Python's venv module does not work. Install python3-venv, or uv."
NO_PACKAGES = (
    "its packages could not be installed. Check the network and pip's settings; see {log}."
)


def announce_and_start(data: Path, name: str) -> None:
    if not _is_for_known_client(sys.stdin.buffer.read()):
        return
    (data / "setup").mkdir(parents=True, exist_ok=True)
    os.chdir(data / "setup")
    Path("root").write_bytes(os.fsencode(os.environ[hosts.ROOT_VARIABLE]) + b"\n")
    if (lock := system.take_lock("lock")) is None:
        return  # another session is at it
    untold, announced = Path("to-tell"), Path("announced")
    if untold.exists():
        print(untold.read_text("utf-8"), end="")
        untold.unlink()
    elif not (announced.exists() or _is_built(Path(name))):
        announced.touch()
        print(_message(ANNOUNCEMENT), end="")
    kept = [name for host in hosts.HOSTS for name in host.FOLDER_VARIABLES]
    dropped = tuple(prefix for host in hosts.HOSTS for prefix in host.OWN_VARIABLES)
    environment = {k: v for k, v in os.environ.items() if k in kept or not k.startswith(dropped)}
    argv = [sys.executable, "-I", __file__, str(data), name, "build"]
    system.spawn_detached(argv, environment, lock if system.CAN_HAND_ON_LOCK else None)


def _is_for_known_client(payload: bytes) -> bool:
    """Another client may load the plugin, and no one has asked for a download there."""
    if not (host := hosts.running(os.environ)):
        return False
    try:
        fields = dict(json.loads(payload))
    except (ValueError, TypeError):
        fields = {}
    *_, entrypoint = host.circumstances(os.environ)
    return host.could_send({"hook_event_name": "SessionStart", **fields}, entrypoint)


def build(data: Path, name: str) -> None:
    os.chdir(data / "setup")
    if not system.CAN_HAND_ON_LOCK and system.take_lock("lock", wait_s=5) is None:
        return
    folder = Path(name).absolute()
    Path("log").write_bytes(b"")
    if not _is_built(folder):
        if failure := _install(folder):
            shutil.rmtree(folder, ignore_errors=True)
            _tell_once("set-up failed:", failure.format(log=Path("log").absolute()))
            return
        _put_to_use(folder, data)
    # The hooks work from here on, with the word rules.
    argv = [str(_python_in(folder)), "-I", "-c", GET_MODEL, str(ROOT / "daemon"), str(data)]
    if _status(argv, MODEL_TIMEOUT_S) in (MODEL_FAILED, CUT_SHORT):
        _tell_once("its word rules are on, but", NO_MODEL)
        return
    (folder / "ready").touch()
    for note in ("failure", "to-tell"):
        Path(note).unlink(missing_ok=True)


def _is_built(folder: Path) -> bool:
    """Whether the environment is whole, so that at most the model is missing."""
    return (folder / "built").exists() and _python_in(folder).exists()


def _put_to_use(folder: Path, data: Path) -> None:
    shutil.copyfile(ROOT / "shim" / "ai-psychosisd", data / "ai-psychosisd")
    (data / "ai-psychosisd").chmod(0o700)
    draft = Path("python")
    draft.write_bytes(os.fsencode(_python_in(folder).as_posix()) + b"\n")
    draft.replace(data / "python")
    (folder / "built").touch()
    Path("announced").unlink(missing_ok=True)
    # The one before this stays: sessions that were open during an update still look for it.
    for old in sorted(Path().glob("env-*"), key=os.path.getmtime)[:-2]:
        shutil.rmtree(old, ignore_errors=True)


def _tell_once(opening: str, cause: str) -> None:
    """The same failure again is no news."""
    last_failure = Path("failure")
    if not last_failure.exists() or last_failure.read_text("utf-8") != cause:
        last_failure.write_text(cause, "utf-8")
        Path("to-tell").write_text(_message(f"{opening} {cause} {AGAIN}"), "utf-8")


def _install(folder: Path) -> str | None:
    """What went wrong, if anything."""
    failure, uv = NO_PYTHON, shutil.which("uv")
    pinned = ["--require-hashes", "-r", str(ROOT / "requirements.txt")]
    python = str(_python_in(folder))
    for base in _interpreters():
        recipes = [([base, "-m", "venv"], [python, "-m", "pip", "install", "--no-input", *pinned])]
        if uv:
            by_uv = [uv, "pip", "install", "--compile-bytecode", "--python", python, *pinned]
            recipes.insert(0, ([uv, "venv", "--no-python-downloads", "--python", base], by_uv))
        failure = NO_VENV
        for create, install in recipes:
            shutil.rmtree(folder, ignore_errors=True)  # an interrupted set-up leaves half of one
            if _run([*create, str(folder)]):
                if _run(install):
                    return None
                failure = NO_PACKAGES
        if failure == NO_PACKAGES:
            break
    return failure


def _interpreters() -> Iterator[str]:
    """The real path of each Python that is new enough. Those that can run the model come first."""
    folders = os.get_exec_path()
    folders += [each for where in ELSEWHERE for each in glob(os.path.expanduser(where))]
    names = ["python3", *(f"python3.{minor}" for minor in range(15, 9, -1)), "python", "py"]
    # As bytes: on Windows, `print` would give a non-ASCII path in the console's code page.
    say_path = "sys.stdout.buffer.write(os.fsencode(sys.executable))"
    say_if_too_new = f"sys.exit(sys.version_info[:2] > {NEWEST_FOR_MODEL})"
    probe = f"import os, sys; sys.version_info >= {OLDEST} and {say_path}; {say_if_too_new}"
    seen, too_new = {""}, []
    for found in filter(None, (shutil.which(n, path=each) for each in folders for n in names)):
        if _is_apples_stub(found):
            continue
        try:
            answer = subprocess.run([found, "-I", "-c", probe], capture_output=True, timeout=20)
        except (OSError, subprocess.TimeoutExpired):
            continue
        path = os.fsdecode(answer.stdout).strip()
        if path not in seen and os.path.isfile(path):
            seen.add(path)
            if answer.returncode:
                too_new.append(path)
            else:
                yield path
    yield from too_new


def _is_apples_stub(python: str) -> bool:
    """As in setup.sh: without the developer tools, running it opens a dialog."""
    select = shutil.which("xcode-select") if python == "/usr/bin/python3" else None
    return select is not None and subprocess.run([select, "-p"], capture_output=True).returncode > 0


def _run(argv: list[str]) -> bool:
    return _status(argv, STEP_TIMEOUT_S) == 0


def _status(argv: list[str], timeout_s: int) -> int:
    with open("log", "ab") as log:
        try:
            done = subprocess.run(
                argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=timeout_s
            )
        except (OSError, subprocess.TimeoutExpired):
            return CUT_SHORT
    return max(done.returncode, CUT_SHORT)  # it is negative after any signal


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _message(words: str) -> str:
    """As tell.sh takes it: escaped for JSON, without the quotes."""
    return json.dumps(words)[1:-1]


if __name__ == "__main__":
    (build if sys.argv[3:] else announce_and_start)(Path(sys.argv[1]), sys.argv[2])
