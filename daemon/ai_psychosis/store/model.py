"""The installed model: where it is, whether it is sound, and loading it. No network.

It is not in the data folder, because `replay` and `demo` use throw-away ones.
"""

import math
import os
import sys
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from ..base import files
from ..detect.model import release

if TYPE_CHECKING:
    from ..detect.model.scorer import ModelScorer

VARIABLE = "AI_PSYCHOSIS_MODEL_DIR"
GRAPH, TOKENIZER, CHECKSUMS = "graph.onnx", "tokenizer.json", "checksums.json"
JOINED, PACKAGES = "joined-", "packages-"  # how the names of our folders begin
TO_RUN = ("numpy", "onnxruntime", "tokenizers")

READY, DECLINED = "ready", "declined"
MISSING, DAMAGED, NO_PACKAGES = "not installed", "damaged", "without working packages"


class UnusableError(Exception):
    """Its message is MISSING, DAMAGED or NO_PACKAGES."""


def homes() -> list[str]:
    """The person's own folder, if they name one, and then their cache."""
    cache_dir = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    own = os.path.expanduser(os.environ.get(VARIABLE, ""))
    return [os.path.abspath(each) for each in (own, f"{cache_dir}/ai-psychosis") if each]


@cache
def joined_name() -> str:
    """Named for the adapter, so that two versions of the plugin can run side by side."""
    from zlib import crc32

    return f"{JOINED}{crc32(files.read(release.ADAPTER) or b''):08x}"


def packages_name() -> str:
    return f"{PACKAGES}{sys.implementation.cache_tag}"


def folder() -> str | None:
    """Where it is installed, sound or not."""
    found = (os.path.join(home, joined_name()) for home in homes() if os.path.isdir(home))
    return next(filter(os.path.isdir, found), None)


def has_packages(names: tuple[str, ...] = TO_RUN) -> bool:
    """In our own folder of packages, which is put first on the path, or else in this Python's."""
    from importlib import invalidate_caches
    from importlib.util import find_spec

    ours = [os.path.join(home, packages_name()) for home in homes()]
    sys.path[:0] = [each for each in ours if os.path.isdir(each) and each not in sys.path]
    invalidate_caches()
    return all(map(find_spec, names))


def sha256(path: str) -> str | None:
    """None if the file cannot be read."""
    import hashlib

    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while block := file.read(1 << 18):
                digest.update(block)
    except OSError:
        return None
    return digest.hexdigest()


def state() -> str:
    """READY, or why not."""
    if not (place := folder()):
        return MISSING
    try:
        noted = msgspec.json.decode(files.read(f"{place}/{CHECKSUMS}") or b"", type=dict[str, str])
    except (OSError, ValueError):
        return DAMAGED
    if any(sha256(f"{place}/{name}") != noted.get(name, "") for name in (GRAPH, TOKENIZER)):
        return DAMAGED
    return READY if has_packages() else NO_PACKAGES


def load(budget_s: float = math.inf) -> "ModelScorer":
    """Takes about half a second, and 100 MB. Raises UnusableError."""
    if (found := state()) != READY:
        raise UnusableError(found)
    try:
        from ..detect.model.network import Network
        from ..detect.model.scorer import ModelScorer
    except (ImportError, OSError) as error:
        raise UnusableError(NO_PACKAGES) from error
    place = folder()
    try:
        network = Network(f"{place}/{GRAPH}", f"{place}/{TOKENIZER}", release.ADAPTER)
        network.logits("The first run is slow.")
    except Exception as error:  # the runtime's errors share no other base
        raise UnusableError(DAMAGED) from error
    return ModelScorer(network.logits, release.thresholds(), budget_s)


def described(found: str) -> str:
    """A state as a sentence, with its remedy."""
    if found == READY:
        return "ready"
    if found == DECLINED:
        return "off (`model: false`), so only the word rules are used"
    return f"{found}, so only the word rules are used. Run `ai-psychosisd model install`."
