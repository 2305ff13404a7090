"""Find the settings among a file's lines, however people have saved it."""

import re

from ..base import text
from .options import Options

MAX_HEAD_CHARS, MAX_HEAD_LINES = 32 * 1024, 1000
KEYS = Options.__struct_fields__
_LOOKALIKES = str.maketrans("“”‘’\xa0–：", "\"\"'' -:", "\ufeff\u200b")
_SETTING = re.compile(r"\s*[\"']?([\w-]+)[\"']?\s*[:=]")


def head(content: bytes) -> tuple[list[str], bool]:
    """The lines in which settings are sought, and whether that is all. Notes may go on below."""
    whole = text.decode(content)
    lines = plain(whole[:MAX_HEAD_CHARS]).splitlines()
    return lines[:MAX_HEAD_LINES], len(whole) <= MAX_HEAD_CHARS and len(lines) <= MAX_HEAD_LINES


def plain(written: str) -> str:
    """Without the tabs, curly quotes and the like that editors put in."""
    return written.translate(_LOOKALIKES).expandtabs(2)


def settings_lines(lines: list[str]) -> range:
    """The lines that hold settings. Either fence may be missing, and a title may come first."""
    fences = [
        n for n, line in enumerate(lines) if re.fullmatch(r"\s*(-{3,}|\.{3}|```\w*)\s*", line)
    ]
    first = next((n for n, line in enumerate(lines) if key_of(line) in KEYS), None)
    dashes = [n for n in fences if "`" not in lines[n]]
    if first is not None and len(dashes) > 1 and dashes[1] < first:
        return range(dashes[0] + 1, dashes[1])  # it has closed already, so the rest is notes
    if first is None:
        start = fences[0] + 1 if fences else 0
    else:
        start = max((n + 1 for n in fences if n < first), default=0)
        if not start:  # no opening fence: pass over a title in plain words
            start = next(n for n, line in enumerate(lines) if _SETTING.match(line))
    if (stop := next((n for n in fences if n >= start), None)) is not None:
        return range(start, stop)
    # No closing fence: the settings end where, after a blank line, notes begin.
    for number in range(start + 1 if first is None else first + 1, len(lines)):
        line = lines[number]
        if line[:1].isalpha() and not lines[number - 1].strip() and not _SETTING.match(line):
            return range(start, number)
    return range(start, len(lines))


def mended(line: str) -> str:
    """Give `layer3:true`, `{ambient:30}` and `layer3 = true` the form that YAML wants."""
    line = re.sub(r"^(\s*\w+)\s*=", r"\1:", line)
    return re.sub(r"((?:^|[{,])\s*[A-Za-z][\w-]+):(?=\S)", r"\1: ", line)


def key_of(line: str) -> str | None:
    found = _SETTING.match(line)
    return folded(found[1]) if found else None


def folded(name: str) -> str:
    return re.sub(r"^layer_", "layer", re.sub(r"[- ]", "_", name.strip().lower()))
