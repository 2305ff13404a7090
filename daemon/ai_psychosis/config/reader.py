"""Understand one config file as people save it, and name whatever is wrong in it.

The YAML is composed into nodes, not loaded. Nodes keep their line numbers and their text as
written (loading turns 23:00 into 1380), and build no objects.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

import yaml

from ..base import text
from ..base.text import shown
from ..engine.alerts import ALERTS
from ..engine.settings import (
    AMBIENT,
    CLAIM_MODES,
    EXPLICIT,
    LINE,
    NO_NIGHT,
    OFF,
    PACES,
    PRESETS,
    VERIFY,
)
from ..signals import CRISIS
from .file import MAX_FILE_BYTES, ConfigFile, not_understood
from .frontmatter import KEYS, folded, head, key_of, mended, settings_lines
from .options import MULTILINGUAL, OWN_FILE_ONLY, SWITCHES

MAX_FRONTMATTER_CHARS = 8 * 1024
MAX_PACKS = 4
MAX_BRACKETS = 100
MAX_ALIASES = 20
MAX_ENTRIES = 500  # counted as they are visited, since an alias is visited each time it is used
MAX_PROBLEMS = 20
MAX_NUMBER = 100_000

TRUTH = dict.fromkeys(("true", "yes", "on", "y", "1", "enabled"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0", "disabled"), False
)
_CLOCK = r"([01]?[0-9]|2[0-3]|24(?![:.](?!00)))(?:[:.]([0-5][0-9]))?"
_ALIAS = re.compile(r"[:,\[{-] *\*\w")


class _BadValueError(Exception):
    """Completes the sentence "KEY ..."."""


class _TooManyError(Exception):
    """Reading has passed `MAX_ENTRIES`."""


def parse(path: str, content: bytes, trusted: bool) -> ConfigFile:
    """The values of a file, typed as `Options` has them. A project's file is not `trusted`."""
    lines, is_whole = head(content)
    inside = settings_lines(lines)
    is_cut_short = not is_whole and inside.stop == len(lines)
    settings_chars = sum(len(lines[n]) + 1 for n in inside)
    if len(content) > MAX_FILE_BYTES or is_cut_short or settings_chars > MAX_FRONTMATTER_CHARS:
        return not_understood(path, "it is too large (8 kB of settings, 256 kB in all)", True)
    # Lines outside are blanked, not dropped, so that YAML's line numbers are the file's.
    source = "\n".join(mended(lines[n]) if n in inside else "" for n in range(inside.stop))
    if len(_ALIAS.findall(source)) > MAX_ALIASES:
        return not_understood(path, f"it has over {MAX_ALIASES} YAML aliases", True)
    try:
        if source.count("[") + source.count("{") > MAX_BRACKETS:
            raise RecursionError
        root = yaml.compose(source, yaml.BaseLoader)
    except RecursionError:
        return not_understood(path, "it is nested too deeply", True)
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # also from a bad \U escape
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        cause = text.printable(getattr(error, "problem", None) or "it is not text", 80)
        where = f" near line {mark.line + 1}" if mark else ""
        return not_understood(path, f"not valid YAML{where} ({cause})")
    if root is not None and not isinstance(root, yaml.MappingNode):
        return not_understood(path, "it holds no settings of the form `layer3: true`")

    reader = _Reader(ConfigFile(path), trusted)
    try:
        if root is not None:
            reader.read(root)
    except _TooManyError:
        return not_understood(path, f"it has over {MAX_ENTRIES} entries", True)
    is_example = False
    for number, line in enumerate(lines):
        is_example ^= line.lstrip().startswith(("```", "~~~"))
        if number not in inside and not is_example and key_of(line) in KEYS:
            reader.complain(number, f"{key_of(line)} is outside the --- lines, so it is ignored")
    return reader.file


class _Reader:
    def __init__(self, file: ConfigFile, trusted: bool) -> None:
        self.file = file
        self._trusted = trusted
        self._visited = 0

    def _visit(self, entries: int) -> None:
        self._visited += entries
        if self._visited > MAX_ENTRIES:
            raise _TooManyError

    def complain(self, line: int, what: str) -> None:
        if len(self.file.problems) < MAX_PROBLEMS:
            self.file.problems.append(f"{shown(self.file.path)}, line {line + 1}: {what}.")

    def read(self, root: yaml.Node) -> None:
        for key, node in self._entries(root, KEYS, "key"):
            if key == "thresholds":
                tunable = [name for name, row in ALERTS.items() if row.thresholds]
                for name, levels in self._entries(node, tunable, "alert with a threshold"):
                    self._levels(f"{key}.{name}", levels, ALERTS[name].thresholds, least=1)
            elif key == "cooldown_minutes":
                self._levels(key, node, (AMBIENT, EXPLICIT), least=0)
            else:
                self._set(key, node)

    def _levels(self, key: str, node: yaml.Node, levels: Collection[str], least: int) -> None:
        if isinstance(node, yaml.ScalarNode) and len(levels) == 1:
            self._set(f"{key}.{next(iter(levels))}", node, least)
        else:
            for level, number in self._entries(node, levels, "level"):
                self._set(f"{key}.{level}", number, least)

    def _set(self, key: str, node: yaml.Node, least: int = 1) -> None:
        line = node.start_mark.line
        if key in self.file.values:
            self.complain(line, f"{key} is set twice, and this one applies")
        try:
            self.file.values[key] = self._value(key, node, least)
        except _BadValueError as error:
            if key == "discreet":  # showing too much cannot be undone
                self.file.values[key] = True
            outcome = "counts as true" if key == "discreet" else "is ignored"
            self.complain(line, f"{key} {error}, so it {outcome}")

    def _value(self, key: str, node: yaml.Node, least: int) -> Any:
        if key in OWN_FILE_ONLY and not self._trusted:
            raise _BadValueError("can be set only in your own config, not in a project's")
        if key == "disable":
            return self._disabled(node)
        if key == "packs":
            if len(paths := tuple(item.value for item in _items(node))) > MAX_PACKS:
                raise _BadValueError(f"takes at most {MAX_PACKS} files")
            return paths
        written = node.value.strip().lower() if isinstance(node, yaml.ScalarNode) else ""
        if key == "model":
            if (model := (TRUTH | {"english": True}).get(written, written)) not in (
                True,
                False,
                MULTILINGUAL,
            ):
                raise _BadValueError(f"must be true, false or {MULTILINGUAL}")
            return model
        if key in SWITCHES:
            if written not in TRUTH:
                raise _BadValueError("must be true or false")
            return TRUTH[written]
        if key == "pace":
            if (pace := OFF if TRUTH.get(written) is False else written) not in PACES:
                raise _BadValueError("must be adaptive, fixed or off")
            return pace
        if key == "claims":
            mode = {True: LINE, False: OFF}[TRUTH[written]] if written in TRUTH else written
            if mode not in CLAIM_MODES:
                raise _BadValueError("must be line, off or verify")
            if mode == VERIFY and not self._trusted:
                raise _BadValueError("can be verify only in your own config, not in a project's")
            return mode
        if key == "preset":
            if (preset := written.replace("candor", "candour")) not in PRESETS:
                raise _BadValueError("must be candour, balanced or watchful")
            return preset
        if key == "bedtime":
            return _bedtime(written)
        if key == "night":
            return _night(written)
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", written) and least <= float(written) <= MAX_NUMBER:
            return float(written)
        raise _BadValueError(f"must be a number from {least} to {MAX_NUMBER}")

    def _disabled(self, node: yaml.Node) -> frozenset[str]:
        names = set()
        for item in _items(node):
            for written in filter(str.strip, item.value.split(",")):
                if name := self._known(written, item, [*ALERTS, CRISIS], "alert"):
                    names.add(name)
                else:
                    self.file.unknown_disabled.add(written.strip())
        if CRISIS in names and not self._trusted:
            self.complain(node.start_mark.line, "a project's config cannot disable crisis")
            names.remove(CRISIS)
        return frozenset(names)

    def _entries(
        self, node: yaml.Node, known: Collection[str], kind: str
    ) -> Iterator[tuple[str, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode):
            if node.value:
                example = next(iter(known))
                self.complain(node.start_mark.line, f"expected entries such as {{{example}: ...}}")
            return
        for name, value in node.value:
            written = name.value if isinstance(name, yaml.ScalarNode) else "..."
            if key := self._known(written, name, known, kind):
                yield key, value

    def _known(
        self, written: str, node: yaml.Node, known: Collection[str], kind: str
    ) -> str | None:
        self._visit(1)
        if (name := folded(written[:100])) in known:
            return name
        if len(self.file.problems) < MAX_PROBLEMS:
            from difflib import get_close_matches

            nearest = get_close_matches(name[:40], list(known), n=1, cutoff=0)[0]
            unknown = text.printable(written.strip(), 40)
            what = f'"{unknown}" is not a known {kind} (the nearest is {nearest}), so it is ignored'
            self.complain(node.start_mark.line, what)
        return None


def _items(node: yaml.Node) -> list[yaml.Node]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise _BadValueError("must be a list such as [one, two]")
    return [item for item in items if item.value]


def _night(written: str) -> tuple[int, int]:
    if TRUTH.get(written) is False:
        return NO_NIGHT
    if not (found := re.fullmatch(rf"{_CLOCK}\s*(?:-|to)\s*{_CLOCK}", written)):
        raise _BadValueError('must be two times, such as "23:00-05:00", or off')
    from_hour, from_minute, to_hour, to_minute = map(int, found.groups("0"))
    return (from_hour * 60 + from_minute) % 1440, (to_hour * 60 + to_minute) % 1440


def _bedtime(written: str) -> int | None:
    if TRUTH.get(written) is False and written != "0":
        return None
    if not (found := re.fullmatch(_CLOCK, written)):
        raise _BadValueError('must be a time on the 24-hour clock, such as "00:30", or off')
    hour, minute = map(int, found.groups("0"))
    return (hour * 60 + minute) % 1440
