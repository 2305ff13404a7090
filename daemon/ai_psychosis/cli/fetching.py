"""Fetch the model and its packages. Nothing else in the package uses the network."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from .. import link
from ..base import system
from ..detect.model import release
from ..store import model
from .common import CommandError

TO_INSTALL = (*model.TO_RUN, "onnx", "huggingface_hub")
PACKAGES_TIMEOUT_S = 1800
OFFLINE = f"Check the network, or put the files in a folder and set {model.VARIABLE}."

Say = Callable[[str], None]


def install(say: Say, renew_packages: bool) -> None:
    """Make the model ready. What was there stays until its replacement is whole."""
    home = _writable_home()
    if (lock := system.take_lock(str(home / "install.lock"))) is None:
        raise CommandError("The model is being installed by another process. Wait for it.")
    try:
        if renew_packages or not (model.has_packages(TO_INSTALL) and _is_tokenizers_fit()):
            _install_packages(home, say)
        encoder, tokenizer = _sound_file(release.ENCODER, say), _sound_file(release.TOKENIZER, say)
        try:
            from ..detect.model.join import joined
        except (ImportError, OSError):
            raise CommandError("The model's packages do not load on this platform.") from None
        with _drafted(home / model.joined_name()) as draft:
            (draft / model.GRAPH).write_bytes(joined(encoder.read_bytes(), release.ADAPTER))
            shutil.copyfile(tokenizer, draft / model.TOKENIZER)
            sums = {path.name: model.sha256(str(path)) for path in draft.iterdir()}
            (draft / model.CHECKSUMS).write_text(json.dumps(sums))
    finally:
        os.close(lock)


def remove() -> bool:
    """Delete what `install` made, and nothing else in those folders. False if there was none."""
    ours = (f"{model.JOINED}{'[0-9a-f]' * 8}*", f"{model.PACKAGES}{sys.implementation.name}-*")
    found = [path for home in model.homes() for each in ours for path in Path(home).glob(each)]
    for path in found:
        shutil.rmtree(path)
    return bool(found)


def _is_tokenizers_fit() -> bool:
    """The Python that runs this may have one of its own, with another API."""
    try:
        return metadata.version("tokenizers").startswith("0.")
    except metadata.PackageNotFoundError:
        return False


def _writable_home() -> Path:
    """A folder of the person's own may be a read-only share."""
    *own, cache = map(Path, model.homes())
    home = own[0] if own and (os.access(own[0], os.W_OK) or not own[0].exists()) else cache
    home.mkdir(parents=True, exist_ok=True)
    return home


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
    pinned = ["--require-hashes", "-r", f"{link.plugin_root()}/requirements-model.txt"]
    with _drafted(home / model.packages_name()) as draft:
        argv = [*installer, "--no-deps", "--only-binary", ":all:", "--target", str(draft), *pinned]
        try:
            done = subprocess.run(argv, capture_output=True, cwd=home, timeout=PACKAGES_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise CommandError("The model's packages took too long. Check the network.") from None
        if done.returncode:
            said = done.stderr.decode("utf-8", "replace").strip().splitlines() or [""]
            raise CommandError(
                f"The model's packages could not be installed ({said[-1].strip()[:200]}). Either "
                "there is no network, or they have no wheel for this platform."
            )
    model.has_packages(TO_INSTALL)


def _sound_file(name: str, say: Say) -> Path:
    """From the person's own folder if it is there, laid out as on the hub or flat; else the hub."""

    def is_sound(path: Path) -> bool:
        return model.sha256(str(path)) == release.SHA256[name]

    for own in model.homes()[:-1]:
        for path in filter(Path.exists, (Path(own, name), Path(own, Path(name).name))):
            if not is_sound(path):
                raise CommandError(f"{path} has the wrong checksum. Replace it, or delete it.")
            return path
    say(f"Downloading {name} of {release.REPOSITORY} from Hugging Face.")
    for afresh in (False, True):  # the hub client's own cache may be what is damaged
        if is_sound(path := _download(name, afresh)):
            return path
    raise CommandError(f"The download of {name} has the wrong checksum. {OFFLINE}")


def _download(name: str, afresh: bool) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import hf_hub_download

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        return Path(
            hf_hub_download(
                release.REPOSITORY, name, revision=release.REVISION, force_download=afresh
            )
        )
    except Exception as error:  # it lets the errors of its HTTP library through
        cause = type(error).__name__
        raise CommandError(f"{name} could not be downloaded ({cause}). {OFFLINE}") from None
