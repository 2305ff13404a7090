"""The installed model: where it is, whether it is sound, and loading it. No network.

It is not in the data folder, because `replay` and `demo` use throw-away ones. Its folders are named
for the pins that they were made from. So a release with new pins finds nothing and installs its
own, and two releases can run side by side.
"""

import os
import sys
from functools import cache
from typing import TYPE_CHECKING
from zlib import crc32

import msgspec

from .. import link
from ..base import files
from ..detect.model.release import ENGLISH, GRAPH, MODELS, Model

if TYPE_CHECKING:
    from ..detect.model.scorer import ModelScorer

VARIABLE = "AI_PSYCHOSIS_MODEL_DIR"
CHECKSUMS = "checksums.json"
JOINED, PACKAGES = "joined-", "packages-"  # how the names of our folders begin
FAILURE = "install.failed"  # why the last attempt did

READY, DECLINED = "ready", "declined"
MISSING, DAMAGED, NO_PACKAGES = "not installed", "damaged", "without working packages"


class UnusableError(Exception):
    """Its message is MISSING, DAMAGED or NO_PACKAGES."""


def own_home() -> str | None:
    """The person's own folder for it, if they name one."""
    named = os.environ.get(VARIABLE)
    return os.path.abspath(os.path.expanduser(named)) if named else None


def homes() -> list[str]:
    """Where it may be. The first is where it is installed: their own may be a read-only share."""
    cache_dir = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    cached = os.path.abspath(f"{cache_dir}/ai-psychosis")
    if not (own := own_home()):
        return [cached]
    return [cached, own] if os.path.exists(own) and not os.access(own, os.W_OK) else [own, cached]


@cache
def joined_name(model: Model = ENGLISH) -> str:
    pins = msgspec.json.encode(model) + (files.read(model.adapter) or b"")
    return f"{JOINED}{crc32(pins):08x}-{model.name}"


def pinned_packages() -> str:
    return f"{link.plugin_root()}/requirements-model.txt"


@cache
def packages_name() -> str:
    pins = crc32(files.read(pinned_packages()) or b"")
    return f"{PACKAGES}{sys.implementation.cache_tag}-{pins:08x}"


def folders(model: Model = ENGLISH) -> list[str]:
    """Where it is installed, sound or not. This is quick enough for a hook."""
    found = (os.path.join(home, joined_name(model)) for home in homes() if os.path.isdir(home))
    return list(filter(os.path.isdir, found))


def in_use(name: str) -> Model:
    """The one that the config names. Until that is installed, the English one stands in."""
    return MODELS[name] if folders(MODELS[name]) or not folders(ENGLISH) else ENGLISH


def sound_folder(model: Model = ENGLISH) -> str | None:
    return next(filter(_is_sound, folders(model)), None)


def package_path() -> list[str]:
    """Where its packages are sought: in our own folder of them, and then in this Python's."""
    ours = [os.path.join(home, packages_name()) for home in homes()]
    return list(dict.fromkeys([*filter(os.path.isdir, ours), *sys.path]))


def has_packages(names: tuple[str, ...]) -> bool:
    from importlib.machinery import PathFinder

    PathFinder.invalidate_caches()
    return all(PathFinder.find_spec(name, package_path()) for name in names)


def use_packages() -> None:
    """Make them importable."""
    sys.path[:] = package_path()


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


def state(model: Model = ENGLISH) -> str:
    """READY, or why not."""
    return _state(model, sound_folder(model))


def load(model: Model = ENGLISH) -> "ModelScorer":
    """Takes about a second, and 100 MB or more. Raises UnusableError."""
    place = sound_folder(model)
    if (found := _state(model, place)) != READY:
        raise UnusableError(found)
    use_packages()
    try:
        from ..detect.model.network import Network
        from ..detect.model.scorer import ModelScorer, levelled
    except (ImportError, OSError) as error:
        raise UnusableError(NO_PACKAGES) from error
    try:
        network = Network(model, str(place))
        network.logits("The first run is slow.")
    except ImportError as error:
        raise UnusableError(NO_PACKAGES) from error
    except Exception as error:  # the runtime's errors share no other base
        raise UnusableError(DAMAGED) from error
    thresholds = model.thresholds()
    return ModelScorer(levelled(network.logits, thresholds), thresholds, model.any_language)


def last_failure() -> str:
    """Why the last attempt to install it failed; "" if it did not, or there has been none."""
    try:
        return (files.read(os.path.join(homes()[0], FAILURE)) or b"").decode("utf-8", "replace")
    except OSError:
        return ""


def described(found: str) -> str:
    """A state as a sentence, with its remedy."""
    if found == READY:
        return "ready"
    if found == DECLINED:
        return "off (`model: false`), so only the word rules are used"
    return f"{found}, so only the word rules are used. Run `ai-psychosisd model install`."


def _state(model: Model, sound_place: str | None) -> str:
    if not sound_place:
        return DAMAGED if folders(model) else MISSING
    return READY if has_packages(model.packages) else NO_PACKAGES


def _is_sound(place: str) -> bool:
    try:
        noted = msgspec.json.decode(files.read(f"{place}/{CHECKSUMS}") or b"", type=dict[str, str])
    except (OSError, ValueError):
        return False
    return GRAPH in noted and all(sha256(f"{place}/{n}") == each for n, each in noted.items())
