"""The config in force: defaults, then the person's file, then the project's, key by key."""

import os

from msgspec import Struct

from .. import host
from ..base import files, text
from ..base.text import shown
from ..engine.alerts import thresholds_of
from ..engine.settings import AMBIENT, EXPLICIT, Settings
from ..signals import CRISIS
from . import memo, options
from .file import MAX_FILE_BYTES, ConfigFile, not_understood
from .options import Values

FILE_NAME = host.CONFIG_FILE
MAX_PACK_BYTES = 64 * 1024
MAX_CACHED_FILES = 64


class Config(Struct, frozen=True, kw_only=True):
    """What is in force for one project."""

    layer2: bool
    layer3: bool
    layer4: bool
    paused: bool  # a file could not be understood, and it may have said `layer2: false`
    crisis: bool
    settings: Settings
    packs: tuple[tuple[str, str], ...]  # name and text
    problems: list[str]
    sources: list[ConfigFile]
    sdk_attended: bool = False
    model: bool = True
    overruled: tuple[str, ...] = ()  # the opt-outs that the project tried to undo
    model_name: str = "english"

    @property
    def records(self) -> bool:
        return self.layer2 and not self.paused


class Loader:
    """Reads the files for every event, so that edits apply at once, and parses only on change."""

    def __init__(self, memo_dir: str = "") -> None:
        self._memo_dir = memo_dir
        self._parsed: dict[tuple[str, bool], tuple[bytes, ConfigFile]] = {}

    def load(self, config_dir: str, project_dir: str) -> Config:
        """Never fails: what is wrong with a file is in the result's `problems`."""
        own = self._read(os.path.join(config_dir, FILE_NAME), trusted=True)
        project_path = os.path.join(host.project_config_dir(project_dir), FILE_NAME)
        # Working in the home folder makes the person's own file the project's as well.
        is_own = os.path.normpath(project_path) == os.path.normpath(own.path)
        sources = [own] if is_own or not project_dir else [own, self._read(project_path, False)]
        values, overruled = _merged(own.values, sources[-1].values)
        paused = not all(source.understood for source in sources)
        # A file that cannot be understood may have asked for discretion.
        chosen = options.convert(values | {"discreet": True} if paused else values)
        problems = [problem for source in sources for problem in source.problems]
        problems += _contradictions(chosen)
        return Config(
            layer2=chosen.layer2,
            layer3=chosen.layer3,
            layer4=chosen.layer4,
            paused=paused,
            crisis=(chosen.layer2 or own.values.get("layer2", True))
            and CRISIS not in own.values.get("disable", ()),
            settings=chosen,
            packs=_read_packs(chosen.packs, config_dir, problems),
            problems=problems,
            sources=sources,
            sdk_attended=chosen.sdk_attended,
            overruled=overruled,
            model=bool(chosen.model),
            model_name=chosen.model if isinstance(chosen.model, str) else "english",
        )

    def _read(self, path: str, trusted: bool) -> ConfigFile:
        try:
            content = files.read(path, MAX_FILE_BYTES + 1)
        except OSError as error:
            return not_understood(path, f"it cannot be read ({error.strerror})")
        except ValueError:  # not a path that a file could have
            content = None
        if not content:
            return ConfigFile(path)
        cached = self._parsed.get((path, trusted))
        if not cached or cached[0] != content:
            if len(self._parsed) >= MAX_CACHED_FILES:
                self._parsed.clear()
            cached = self._parsed[path, trusted] = content, self._parse(path, content, trusted)
        return cached[1]

    def _parse(self, path: str, content: bytes, trusted: bool) -> ConfigFile:
        kept = self._memo_dir and f"{self._memo_dir}/config-{'own' if trusted else 'project'}"
        try:
            if kept and (values := memo.recall(kept, content)) is not None:
                options.convert(values)  # fails here, and not later, if the cache is damaged
                return ConfigFile(path, values)
        except Exception:
            pass
        try:
            from . import reader  # brings in PyYAML

            parsed = reader.parse(path, content, trusted)
        except Exception:  # a project's file must not be able to stop crisis, whatever it holds
            return not_understood(path, "reading it failed")
        # Problems and packs hold paths and the file's own words, which may not go on disk.
        if kept and not parsed.problems and "packs" not in parsed.values:
            memo.keep(kept, content, parsed.values)
        return parsed


def _merged(own: Values, project: Values) -> tuple[Values, tuple[str, ...]]:
    """The values in force, and the keys of the project's that the person's opt-outs overrule."""
    values = own | project
    if own.get("project_overrides"):
        return values, ()
    held = {key: off for key, off in options.OPT_OUTS.items() if own.get(key) == off}
    overruled = tuple(key for key in held if values[key] != held[key])
    disabled = frozenset({*own.get("disable", ()), *project.get("disable", ())})
    return values | held | {"disable": disabled}, overruled


def _contradictions(settings: Settings) -> list[str]:
    found = []
    for name in settings.thresholds:
        levels = thresholds_of(name, settings)
        if len(levels) > 1 and levels[AMBIENT] > levels[EXPLICIT]:
            found.append(
                f"thresholds.{name}: ambient ({levels[AMBIENT]:g}) is above explicit "
                f"({levels[EXPLICIT]:g}), so the explicit alert comes first. Set both."
            )
    return found


def _read_packs(
    names: tuple[str, ...], config_dir: str, problems: list[str]
) -> tuple[tuple[str, str], ...]:
    packs = []
    for name in names:
        is_in_home = name.startswith("~/")
        path = os.path.expanduser(name) if is_in_home else os.path.join(config_dir, name)
        try:
            content = files.read(path, MAX_PACK_BYTES + 1)
            cause = "there is no such file" if content is None else "it is over 64 kB"
        except (OSError, ValueError):
            content, cause = None, "it cannot be read"
        if content is None or len(content) > MAX_PACK_BYTES:
            problems.append(f"The pack {shown(path)} is skipped: {cause}.")
        else:
            packs.append((shown(name), text.decode(content)))
    return tuple(packs)
