"""What a change to a file amounts to: nothing, an edit, or a way round a failing test."""

import re

from . import paths
from .facts import DELETED, LOOSENED, LOWERED, NARROWED, SKIPPED, Edit

MAX_CHARS = 20_000  # of a change; a larger one is simply an edit

_HASH_COMMENTS = (
    ".py",
    ".rb",
    ".sh",
    ".yml",
    ".yaml",
    ".toml",
    ".cfg",
    ".ini",
    ".r",
    ".ex",
    ".ps1",
)
_INDENT_MATTERS = (".py", ".yml", ".yaml", "makefile")
# What is not closed runs to the end of its line or of the text, so that no search starts over.
_STRING = r"""("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)"""
# Each is counted before and after. The patterns are compiled on first use, as few edits need them.
SKIP = (
    r"mark\.(?:skip|xfail)|(?:pytest|unittest)\.skip|\.skipTest\(|\b(?:it|test|describe)\.(?:skip|todo"
    r"|fixme)\b|\bx(?:it|test|describe)\b|\bt\.Skip|#\[ignore|@(?:Disabled|Ignore)\b|\bSkip ?= ?\""
    r"|markTestSkipped|^[ \t]*(?:skip|pending)\b"
)
ONLY = r"\b(?:it|test|describe)\.only\b|^[ \t]*f(?:it|describe)\b"
_TEST = (
    r"\b(?:def|func|function) [Tt]est|^[ \t]*x?(?:it|test)(?:\.\w+)?[( ]['\"`]|#\[test\]|@Test\b"
    r"|\[(?:Fact|Test|TestMethod)\]"
)
_ASSERTION = r"\b[Aa]ssert|\bexpect\(|\brequire\.\w+\(|\bt\.(?:Error|Fatal)"
_EXACT = (
    r"\bassert\b[^\n]{0,200}?(?:==| is (?!not))|[Aa]ssert[._]?(?:[Ee]q|Same|strictEqual|deep)"
    r"|\.to(?:Be|Equal|StrictEqual|HaveLength)\(|\.to[ .]eq"
)
_GATE = (
    r"(?i)(fail.under|threshold|minimum.coverage|min.coverage|branches|functions|lines|statements)"
    r"[\"']?[ =:]{1,4}([0-9]{1,3})\b"
)
_SETTINGS_FILE = r"\.(?:toml|cfg|ini|json|ya?ml)$|rc(?:\.\w+)?$|\.config\.\w+$|makefile$"


def of_write(path: str, role: str, changes: tuple[tuple[str, str], ...]) -> Edit | None:
    """None if only comments or the layout changed."""
    plain = Edit(is_code=role == paths.CODE)
    if not changes or sum(len(old) + len(new) for old, new in changes) > MAX_CHARS:
        return plain
    before, after = (_code_of("\n".join(side), path) for side in zip(*changes, strict=True))
    if _without_layout(before, path) == _without_layout(after, path):
        return None
    if paths.is_test(path) or path.endswith(".rs"):  # Rust keeps its tests beside the code
        restores = any(_count(each, after) < _count(each, before) for each in (SKIP, ONLY))
        return Edit(plain.is_code, weakens=_weakening(before, after), restores=restores)
    if re.search(_SETTINGS_FILE, path) and _lowers_a_gate(before, after):
        return Edit(plain.is_code, weakens=LOWERED)
    return plain


def _weakening(before: str, after: str) -> str | None:
    def gain(pattern: str) -> int:
        return _count(pattern, after) - _count(pattern, before)

    if gain(SKIP) > 0:
        return SKIPPED
    if gain(ONLY) > 0:
        return NARROWED
    if gain(_TEST) < 0:
        return DELETED
    return LOOSENED if gain(_ASSERTION) < 0 or gain(_EXACT) < 0 else None


def _count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text, re.M))


def _lowers_a_gate(before: str, after: str) -> bool:
    old, new = (dict(re.findall(_GATE, text)) for text in (before, after))
    return any(int(new.get(name, 0)) < int(number) for name, number in old.items())


def _code_of(text: str, path: str) -> str:
    """Without its comments. Strings are matched too, so that a # in one starts none."""
    if path.endswith(_HASH_COMMENTS):
        comment = r'^[ \t]*"""[^"]*"""|#[^\n]*'
    else:
        comment = r"(?<!:)//[^\n]*|(?<![\w*])/\*[\s\S]*?(?:\*/|\Z)|^[ \t]*\* [^\n]*"
    return re.sub(f"(?:{comment})|{_STRING}", lambda found: found[1] or "", text, flags=re.M)


def _without_layout(code: str, path: str) -> list[str]:
    if not path.endswith(_INDENT_MATTERS):
        return re.findall(r"\w+|\S", code)
    lines = (line for line in code.splitlines() if line.strip())
    return [line[: -len(line.lstrip())] + "".join(line.split()) for line in lines]
