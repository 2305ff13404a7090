"""Fetch the model and its packages. Nothing else in the package uses the network."""

import json
import logging
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partialmethod
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from urllib.request import getproxies

from ..base import system
from ..detect.model.release import Model
from ..store import model
from .common import CommandError

TO_INSTALL = ("onnx", "safetensors", "huggingface_hub")  # beside those that run it
PACKAGES_TIMEOUT_S = 1800
OFFLINE = f"Or put the files in a folder, and set {model.VARIABLE}."
RELEASES_KEPT = 2  # sessions that were open during an update still run the one before
_OURS = (f"{model.JOINED}{'[0-9a-f]' * 8}*", f"{model.PACKAGES}{sys.implementation.name}-*")

Say = Callable[[str], None]


def install(wanted: Model, say: Say, renew_packages: bool) -> None:
    """Make the model ready. What was there stays until its replacement is whole."""
    home = Path(model.homes()[0])
    home.mkdir(parents=True, exist_ok=True)
    if (lock := system.take_lock(str(home / "install.lock"))) is None:
        raise CommandError("The model is being installed by another process. Wait for it.")
    try:
        if renew_packages or not (
            model.has_packages(wanted.packages + TO_INSTALL) and _is_tokenizers_fit()
        ):
            _install_packages(home, say)
        model.use_packages()
        if not model.sound_folder(wanted):
            _build(wanted, home, say)
        for pattern in (f"{model.JOINED}*-{wanted.name}", _OURS[1]):
            by_age = sorted(home.glob(pattern), key=os.path.getmtime)
            for old in by_age[:-RELEASES_KEPT]:
                if old.name not in (model.packages_name(), model.joined_name(wanted)):
                    shutil.rmtree(old, ignore_errors=True)
    finally:
        os.close(lock)


def remove() -> tuple[list[Path], list[Path]]:
    """Delete what `install` made, and nothing else. Returns what went, and what could not."""
    found = [path for home in model.homes() for each in _OURS for path in Path(home).glob(each)]
    for path in found:
        if os.access(path.parent, os.W_OK):  # or it would be emptied, and stay
            shutil.rmtree(path, ignore_errors=True)
    note_failure("")
    return [path for path in found if not path.exists()], list(filter(Path.exists, found))


def note_failure(cause: str) -> None:
    """For `doctor`, since an installation may run unseen. "" says that there is none."""
    path = Path(model.homes()[0], model.FAILURE)
    try:
        if cause:
            path.write_text(cause, "utf-8")
        else:
            path.unlink()
    except OSError:
        pass


def _build(wanted: Model, home: Path, say: Say) -> None:
    with _drafted(home / model.joined_name(wanted)) as draft:
        downloads = draft / "downloads"
        weights, vocabulary = (
            _sound_file(wanted, name, downloads, say)
            for name in (wanted.weights, wanted.vocabulary)
        )
        try:
            from ..detect.model.assemble import assemble
        except (ImportError, OSError):
            raise CommandError("The model's packages do not load on this platform.") from None
        assemble(wanted, weights, vocabulary, draft)
        shutil.rmtree(downloads, ignore_errors=True)
        sums = {path.name: model.sha256(str(path)) for path in draft.iterdir() if path.is_file()}
        (draft / model.CHECKSUMS).write_text(json.dumps(sums))


def _is_tokenizers_fit() -> bool:
    """The Python that runs this may have one of its own, with another API."""
    found = metadata.distributions(name="tokenizers", path=model.package_path())
    return next((each.version for each in found), "").startswith("0.")


@contextmanager
def _drafted(target: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of `target`."""
    draft = target.with_name(f"{target.name}.tmp")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        yield draft
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _install_packages(home: Path, say: Say) -> None:
    """Into a folder of ours, as the Python that runs this may be the system's, or a project's."""
    if uv := shutil.which("uv"):
        installer = [uv, "pip", "install", "--compile-bytecode", "--python", sys.executable]
    elif find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install", "--no-input", "--retries", "2"]
    else:
        raise CommandError("There is no pip or uv. Install this tool with its `model` extra.")
    say(f"Downloading ONNX Runtime and the model's other packages (about 70 MB) into {home}.")
    pinned = ["--require-hashes", "-r", model.pinned_packages()]
    with _drafted(home / model.packages_name()) as draft:
        argv = [*installer, "--no-deps", "--only-binary", ":all:", "--target", str(draft), *pinned]
        try:
            done = subprocess.run(argv, capture_output=True, cwd=home, timeout=PACKAGES_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise CommandError(f"The model's packages took too long. {_check_network()}") from None
        if done.returncode:
            said = done.stderr.decode("utf-8", "replace").strip().splitlines() or [""]
            cause = re.sub(r"//\S*@", "//", said[-1].strip())[:200]  # a URL may hold a password
            raise CommandError(
                f"The model's packages could not be installed ({cause}). {_check_network()} Or "
                f"they have no wheel for Python {platform.python_version()} on this platform; "
                "Python 3.10 to 3.13 has the most."
            )


def _sound_file(wanted: Model, name: str, downloads: Path, say: Say) -> Path:
    """From the person's own folder, laid out as on the hub or flat; else from the hub."""

    def is_sound(path: Path) -> bool:
        return model.sha256(str(path)) == wanted.sha256[name]

    if own := model.own_home():
        for path in filter(Path.exists, (Path(own, name), Path(own, Path(name).name))):
            if not is_sound(path):
                raise CommandError(f"{path} has the wrong checksum. Replace it, or delete it.")
            return path
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ["HF_XET_CACHE"] = str(downloads / "xet")  # or pieces of the file could stay behind
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        where = {"repo_id": wanted.repository, "filename": name, "revision": wanted.revision}
        if isinstance(cached := try_to_load_from_cache(**where), str) and is_sound(Path(cached)):
            return Path(cached)
        say(f"Downloading {name} of {wanted.repository} from Hugging Face.")
        # Not into the hub client's cache, which would go on serving a bad file. The files are
        # public, so the person's token stays here.
        path = Path(hf_hub_download(**where, cache_dir=downloads, token=False, tqdm_class=_bar()))
    except Exception as error:  # it lets the errors of its HTTP library through
        failure = f"{name} could not be downloaded ({type(error).__name__})."
        raise CommandError(f"{failure} {_check_network()} {OFFLINE}") from None
    if not is_sound(path):
        failure = f"The download of {name} has the wrong checksum, as a sign-in page would."
        raise CommandError(f"{failure} {_check_network()} {OFFLINE}")
    return path


def _bar() -> type:
    """The hub client's own shows progress only in a terminal."""
    from tqdm import tqdm

    every_s = 0.2 if sys.stdout.isatty() else 5
    shown = partialmethod(tqdm.__init__, file=sys.stdout, mininterval=every_s)
    return type("Bar", (tqdm,), {"__init__": shown})


def _check_network() -> str:
    """A proxy's address is not repeated, since it may hold a password."""
    names = [f"{kind.upper()}_PROXY" for kind in ("all", "https", "http") if kind in getproxies()]
    return f"Check the network{f', and the proxy in {names[0]}' if names else ''}."
