"""Change one setting in the person's own file, and nothing else in it.

The file is edited as text, at the places that YAML's nodes give. Whatever comes of that is read
back, and is written only if it says exactly what it should.
"""

import codecs
import os
import re

import yaml

from ..base import files, system, text
from . import frontmatter, reader
from .file import MAX_FILE_BYTES
from .options import Values
from .written import as_yaml

ENABLE = "enable"  # no key of the file: it takes alerts off `disable`
LOCK_WAIT_S = 5


class RefusedError(Exception):
    """One line that says why nothing was changed."""


def change(path: str, key: str, value: str) -> Values:
    """Returns what was set. A link is followed, so that a dotfiles checkout keeps the file."""
    # The lock is not beside the file, where it would litter that checkout.
    lock = system.take_lock(os.path.join(system.private_temp_dir(), "config.lock"), LOCK_WAIT_S)
    if lock is None:
        raise RefusedError("Another command is still changing the settings.")
    try:
        return _change(os.path.realpath(path), key, value)
    finally:
        os.close(lock)


def _change(path: str, key: str, value: str) -> Values:
    content = files.read(path, MAX_FILE_BYTES + 1) or b""
    before = reader.parse(path, content, trusted=True)
    if not before.understood:
        raise RefusedError(before.problems[0].partition(" Recording")[0])
    changes = _understood(key, value, before.values)
    to_write = dict(changes)
    if "disable" in changes and not _is_whole_list(key, value):
        to_write["disable"] = changes["disable"] | before.unknown_disabled
    encoding = _encoding_of(content)
    try:
        # Bytes that the encoding lacks, as in notes in Shift-JIS, pass through as they are.
        edited = content.decode(encoding, "surrogateescape")
        for flat_key, each in to_write.items():
            edited = _with(edited, flat_key.split("."), as_yaml(flat_key, each))
        new = edited.encode(encoding, "surrogateescape")
    except (UnicodeError, yaml.YAMLError):
        new = content
    if reader.parse(path, new, trusted=True).values != before.values | changes:
        raise RefusedError(f"{text.shown(path)} is laid out so that this must be edited by hand.")
    _write(path, new)
    return changes


def _is_whole_list(key: str, value: str) -> bool:
    """Turning one alert off must not turn the others on. A list in brackets, or none, does."""
    is_list = value.strip().startswith("[") or value.strip().lower() == "none"
    return is_list and frontmatter.folded(key) != ENABLE


def _understood(key: str, value: str, current: Values) -> Values:
    """What the reader makes of this one setting."""
    names, value = [frontmatter.folded(name) for name in key.split(".")], value.strip()
    if not (value.isprintable() and all(re.fullmatch(r"\w{1,40}", name) for name in names)):
        raise RefusedError("Give a key such as pace or thresholds.burst.ambient, and one value.")
    enables = names == [ENABLE]
    if names == ["disable"] and value.lower() == "none":
        value = "[]"
    nested = [
        f"{'  ' * depth}{name}:" for depth, name in enumerate(["disable"] if enables else names)
    ]
    found = reader.parse("", f"---\n{chr(10).join(nested)} {value}\n---\n".encode(), trusted=True)
    if found.problems or not found.values:
        said = re.sub(
            r"^, line \d+: |, so it (is ignored|counts as true)", "", (found.problems or [""])[0]
        )
        raise RefusedError(
            said if found.understood and said else f"That is no value for {names[0]}."
        )
    if "disable" in found.values and not _is_whole_list(key, value):
        disabled, named = frozenset(current.get("disable", ())), found.values["disable"]
        return {"disable": disabled - named if enables else disabled | named}
    return found.values


def _encoding_of(content: bytes) -> str:
    """One that keeps a byte-order mark as a character, so that it is written back as it was."""
    if wide := text.wide_encoding(content):
        is_big = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        return wide if wide.endswith("e") else f"{wide}-{'be' if is_big else 'le'}"
    return "utf-8" if content.decode("utf-8", "replace").encode() == content else "cp1252"


def _with(whole: str, names: list[str], value: str) -> str:
    mark = "\ufeff" if whole.startswith("\ufeff") else ""
    end = found[0] if (found := re.search(r"\r\n|\r|\n", whole)) else "\n"
    body = whole.removeprefix(mark)
    lines = (body if body.strip() else f"---{end}---{end}").splitlines(keepends=True)
    plain = frontmatter.head("".join(lines).encode("utf-8", "replace"))[0]
    inside = frontmatter.settings_lines(plain)
    mended = [frontmatter.mended(plain[n]) if n in inside else "" for n in range(inside.stop)]
    root = yaml.compose("\n".join(mended), yaml.BaseLoader)
    where, new = _edit(root, names, value, [line.rstrip("\r\n") for line in lines], mended)
    if where.start == len(lines) and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += end
    lines[where] = [line + end for line in new]
    return mark + "".join(lines)


def _edit(
    root: yaml.Node | None, names: list[str], value: str, lines: list[str], mended: list[str]
) -> tuple[slice, list[str]]:
    """Which lines to replace, and with what. The nodes' places are those in `mended`."""
    mapping = root
    while isinstance(mapping, yaml.MappingNode):
        matches = [
            pair for pair in mapping.value if frontmatter.folded(str(pair[0].value)) == names[0]
        ]
        if not matches:
            break
        (key, node), names = matches[-1], names[1:]
        if not (names and isinstance(node, yaml.MappingNode)):
            return _replaced(key, node, _nested(names, value), lines)
        mapping = node
    entry = f"{names[0]}: {_nested(names[1:], value)}"
    if isinstance(mapping, yaml.MappingNode) and mapping.flow_style:
        number, column = mapping.start_mark.line, mapping.start_mark.column + 1
        joined = f"{entry}, " if mapping.value else entry
        return slice(number, number + 1), [joined.join(_split(lines[number], column))]
    if mapping and mapping is not root:
        number = mapping.start_mark.line
    else:  # after the last setting, since a blank line may be all that ends them
        number = max((n + 1 for n, line in enumerate(mended) if line.strip()), default=len(mended))
    return slice(number, number), [" " * (mapping.start_mark.column if mapping else 0) + entry]


def _replaced(
    key: yaml.Node, old: yaml.Node, value: str, lines: list[str]
) -> tuple[slice, list[str]]:
    """The old value may run over several lines, whose comments are kept below the new one."""
    while isinstance(old, yaml.SequenceNode) and not old.flow_style:
        old = old.value[-1]
    first, last = key.end_mark.line, old.end_mark.line
    comments = [
        found[0].strip() for line in lines[first:last] if (found := re.search(r"(^|\s)#.*", line))
    ]
    head = _split(lines[first], key.end_mark.column)[0]
    tail = _split(lines[last], old.end_mark.column)[1]
    return slice(first, last + 1), [f"{head}: {value}{tail}", *comments]


def _split(line: str, column: int) -> tuple[str, str]:
    """The line as it was written, cut where that column of its mended form is."""

    def as_read(part: str) -> str:
        return frontmatter.mended(frontmatter.plain(part))

    wanted = as_read(line)[:column]
    cut = next((n for n in range(len(line)) if as_read(line[:n]) == wanted), len(line))
    return line[:cut], line[cut:]


def _nested(names: list[str], value: str) -> str:
    return f"{{{names[0]}: {_nested(names[1:], value)}}}" if names else value


def _write(path: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        files.write_at(draft, 0, content)
        if os.path.exists(path):
            os.chmod(draft, os.stat(path).st_mode & 0o777)
        files.rename(draft, path)
    finally:
        files.remove(draft)
