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

from ai_psychosis.base import system  # noqa: E402

OLDEST = (3, 10)
STEP_TIMEOUT_S = 600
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
    "all; `model: false` declines the model), in the background, once. Its rules for Claude are "
    "on already; alerts and recording start when that is done."
)
AGAIN = "It tries again in your next session."
NO_PYTHON = "it needs Python 3.10 or newer, and found none. Install one."
NO_VENV = "Python's venv module does not work. Install python3-venv, or uv."
NO_PACKAGES = (
    "its packages could not be installed. Check the network and pip's settings; see {log}."
)


def announce_and_start(data: Path, name: str) -> None:
    if (lock := system.take_lock("lock")) is None:
        return  # another session is at it
    untold, announced = Path("to-tell"), Path("announced")
    if untold.exists():
        print(untold.read_text("utf-8"), end="")
        untold.unlink()
    elif not announced.exists():
        announced.touch()
        print(_message(ANNOUNCEMENT), end="")
    environment = {
        key: value
        for key, value in os.environ.items()
        if key == "CLAUDE_CONFIG_DIR" or not key.startswith(("ANTHROPIC", "CLAUDE"))
    }
    argv = [sys.executable, "-I", __file__, str(data), name, "build"]
    system.spawn_detached(argv, environment, lock)


def build(data: Path, name: str) -> None:
    os.chdir(data / "setup")
    if not system.CAN_HAND_ON_LOCK and system.take_lock("lock", wait_s=5) is None:
        return
    folder, last_failure = Path(name).absolute(), Path("failure")
    Path("log").write_bytes(b"")
    failure = _install(folder)
    if failure:
        shutil.rmtree(folder, ignore_errors=True)
        said = failure.format(log=Path("log").absolute())
        if not last_failure.exists() or last_failure.read_text("utf-8") != said:
            last_failure.write_text(said, "utf-8")
            Path("to-tell").write_text(_message(f"set-up failed: {said} {AGAIN}"), "utf-8")
        return
    shutil.copyfile(ROOT / "shim" / "ai-psychosisd", data / "ai-psychosisd")
    (data / "ai-psychosisd").chmod(0o700)
    draft = Path("python")
    draft.write_bytes(os.fsencode(_python_in(folder).as_posix()) + b"\n")
    draft.replace(data / "python")
    # The hooks work from here on, with the word rules. If this fails, doctor has the remedy.
    cli = (
        "import sys; sys.path[0] = sys.argv.pop(1); from ai_psychosis.__main__ import main; main()"
    )
    get_model = ["model", "install", "--if-wanted", "--data-dir", str(data)]
    _run([str(_python_in(folder)), "-c", cli, str(ROOT / "daemon"), *get_model])
    (folder / "ready").touch()
    for note in ("announced", "failure", "to-tell"):
        Path(note).unlink(missing_ok=True)
    # The one before this stays: sessions that were open during an update still look for it.
    for old in sorted(Path().glob("env-*"), key=os.path.getmtime)[:-2]:
        shutil.rmtree(old, ignore_errors=True)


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
    """The real path of each Python that is new enough."""
    folders = os.get_exec_path()
    folders += [each for where in ELSEWHERE for each in glob(os.path.expanduser(where))]
    names = ["python3", *(f"python3.{minor}" for minor in range(15, 9, -1)), "python", "py"]
    # As bytes: on Windows, `print` would give a non-ASCII path in the console's code page.
    say_path = "sys.stdout.buffer.write(os.fsencode(sys.executable))"
    probe = f"import os, sys; sys.version_info >= {OLDEST} and {say_path}"
    seen = {""}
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
            yield path


def _is_apples_stub(python: str) -> bool:
    """As in setup.sh: without the developer tools, running it opens a dialog."""
    select = shutil.which("xcode-select") if python == "/usr/bin/python3" else None
    return select is not None and subprocess.run([select, "-p"], capture_output=True).returncode > 0


def _run(argv: list[str]) -> bool:
    with open("log", "ab") as log:
        try:
            done = subprocess.run(
                argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=STEP_TIMEOUT_S
            )
        except (OSError, subprocess.TimeoutExpired):
            return False
    return done.returncode == 0


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _message(words: str) -> str:
    """As tell.sh takes it: escaped for JSON, without the quotes."""
    return json.dumps(words)[1:-1]


if __name__ == "__main__":
    (build if sys.argv[3:] else announce_and_start)(Path(sys.argv[1]), sys.argv[2])
