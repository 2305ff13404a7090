"""Tell a person's own sentences from the code, logs and quotations around them.

Three passes, each linear: whole blocks, then lines, then spans within a line. When in doubt a
piece is set aside, because a missed signal costs less than a false alarm.
"""

import re

from msgspec import Struct

from ..host import HOSTS

MAX_CHARS = 32_000  # of what is left outside blocks; beyond it, the head and the tail are read
MAX_BLOCKS = 500
MAX_LINES = 1000

# What stands in for a span that was set aside. Packs match these as words.
CODE_WORD = "0code"
QUOTE_WORD = "0quote"

PASTED, UNCLOSED = "pasted", "unclosed block"
_OTHERS_WORDS = ("quoted", "diff")
_BLOCKS = (
    *((f"<{tag}", f"</{tag}", PASTED) for host in HOSTS for tag in host.PASTE_TAGS),
    ("```", "```", "code"),
    ("~~~", "~~~", "code"),
    ('"""', '"""', "code"),
    *((f"<{tag}>", f"</{tag}>", "markup") for host in HOSTS for tag in host.MARKUP),
)
_LOG_LINE = re.compile(
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T]\d|\d\d:\d\d:\d\d|(?:INFO|WARN|WARNING|ERROR|DEBUG|TRACE|FATAL"
    r"|FAIL|FAILED|PASS)\b)|at \S+ ?\(|at \S+:\d|File \"|Traceback \(|E {2,}"
    r"|[\w.]*(?:Error|Exception|Warning):|[^\s:]+\.\w+:\d"
)
_SPAN = re.compile(
    r'(`[^`]*`)|("[^"]*"|“[^“”]*”|„[^„“”]*[“”]|«[^«»]*»|»[^«»]*«|「[^「」]*」|『[^『』]*』'
    r"|(?<![\w\'])\'(?:[^\']|(?<=\w)\'(?=\w)){1,300}\'(?!\w))"
)
_CODE_TOKEN = re.compile(
    r"[_=<>{}\\|]|://|^[~.]*/\w|/.*/|\w[(\[]|[a-z]{2}[A-Z][a-z]|^--?[a-z]|^@\w|::"
    r"|\w\.(?:py|[jt]sx?|json|md|rs|go|html|s?css|ya?ml|toml|sh|sql|txt|csv|java|cs|cpp|env|com|tex|pdf|php|rb|vue|xml)\b"
)
_CODE_STARTS = (
    *("//", "/*", "*/", "#!", "#include", "<!--", "$ ", "{", "}", "</", "def ", "const ", "var "),
    *("assert ", "return ", "import {", "export ", "async ", "SELECT ", "INSERT "),
)
_DIFF_STARTS = ("diff --git", "@@ ", "+++ ", "--- a/")
_SYMBOLS = str.maketrans("", "", "{}[]=<>|\\_;")


class Piece(Struct, frozen=True):
    """A part of a text that is not read, and what it was taken for."""

    kind: str
    text: str
    is_line: bool = False


class Prose(Struct, frozen=True):
    """The writer's own sentences. `truncated` says that a long text's middle was left out."""

    text: str
    set_aside: list[Piece]
    truncated: bool
    is_overlooked: bool = False  # it comes from `overlooked`, so it is mostly not prose at all


def extract(text: str) -> Prose:
    """The prose of any text."""
    set_aside: list[Piece] = []
    outside, truncated = _ends_of(_without_blocks(text, set_aside))
    lines = outside.splitlines()
    if len(lines) > MAX_LINES:
        truncated, lines = True, [*lines[: MAX_LINES // 2], "", *lines[-MAX_LINES // 2 :]]

    kept = []
    kinds = _line_kinds(lines)
    for line, kind in zip(lines, kinds, strict=True):
        if kind:
            set_aside.append(Piece(kind, line, is_line=True))
        kept.append("" if kind else _without_spans(line, set_aside))
    return Prose("\n".join(kept), set_aside, truncated)


def overlooked(found: Prose) -> Prose:
    """What was set aside, but could be the writer's own words after all.

    Dictated text arrives as a paste, a fence may never have been closed, and a sentence can start
    like a log or end like code. That is worth a false alarm only where a miss costs most.
    """
    pasted = "\n\n".join(p.text for p in found.set_aside if p.kind in (PASTED, UNCLOSED))
    inner = extract(pasted)
    pieces = [*found.set_aside, *inner.set_aside]
    lines = [piece.text for piece in pieces if piece.is_line and piece.kind not in _OTHERS_WORDS]
    own_words = [_without_spans(line.replace("<", " ").replace(">", " "), []) for line in lines]
    whole, truncated = _ends_of("\n".join([*own_words, "", inner.text]).strip())
    return Prose(whole, [], truncated, is_overlooked=True)


def _ends_of(text: str) -> tuple[str, bool]:
    """The text, or the head and the tail of a long one; and whether it was cut."""
    if len(text) <= MAX_CHARS:
        return text, False
    return f"{text[: MAX_CHARS // 2]}\n\n{text[-MAX_CHARS // 2 :]}", True


def _without_blocks(text: str, set_aside: list[Piece]) -> str:
    for opener, closer, kind in _BLOCKS:
        # Looking for one character is much quicker than looking for several.
        if opener[0] not in text:
            continue
        kept: list[str] = []
        position = 0
        while len(kept) < MAX_BLOCKS and (start := text.find(opener, position)) >= 0:
            kept.append(text[position:start])
            inner = _past_tag(text, start, opener)
            end = text.find(closer, inner)
            is_closed = end >= 0
            end = end if is_closed else len(text)
            set_aside.append(Piece(kind if is_closed else UNCLOSED, text[inner:end]))
            position = _past_tag(text, end, closer)
        text = "\n\n".join([*kept, text[position:]])
    return text


def _past_tag(text: str, start: int, tag: str) -> int:
    if tag[0] == "<" and (end := text.find(">", start, start + 100)) >= 0:
        return end + 1
    return start + len(tag)


def _line_kinds(lines: list[str]) -> list[str | None]:
    kinds: list[str | None] = []
    in_diff = False
    for line in lines:
        in_diff = line.startswith(_DIFF_STARTS) or (in_diff and line[:1] in " +-")
        kind = "diff" if in_diff else _kind_of(line.strip())
        # Docstrings and wrapped messages read as prose, but hang under the code they belong to.
        if not kind and line.startswith(("  ", "\t")) and kinds and kinds[-1] != "quoted":
            kind = kinds[-1]
        kinds.append(kind)
    return kinds


def _kind_of(line: str) -> str | None:
    if not line:
        return None
    if line[0] == ">":
        return "quoted"
    if _LOG_LINE.match(line):
        return "log"
    if line[0] == "|" or (line[0] == "+" and not line[1:2].isdigit()):
        return "data"
    if line.startswith(_CODE_STARTS) and not _reads_on(line):
        return "code"
    if line.startswith("# ") or line[-1] in "{}":
        return None if _reads_on(line) and line[0] != "#" else "code"
    symbols = len(line) - len(line.translate(_SYMBOLS))
    is_statement = line[-1] == ";" and ("(" in line or "=" in line)
    return "code" if is_statement or (symbols > 2 and symbols * 8 > len(line)) else None


def _reads_on(line: str) -> bool:
    """Whether a line that starts or ends like code is a sentence after all: "return the list"."""
    words = line.split(None, 6)[:6]
    return len(words) > 3 and all(word.rstrip(",.?!").replace("'", "").isalpha() for word in words)


def _without_spans(line: str, set_aside: list[Piece]) -> str:
    def stand_in(span: re.Match[str]) -> str:
        set_aside.append(Piece("code" if span[1] else "quoted", span[0]))
        return f" {CODE_WORD if span[1] else QUOTE_WORD} "

    plain = line.replace("’", "'").replace("‘", "'")
    if not plain.isascii():  # or a file's name would take a whole Chinese sentence with it
        plain = re.sub(r"[^\0-\u2e7f]+", r" \g<0> ", plain)
    words = _SPAN.sub(stand_in, plain).split()
    for index, word in enumerate(words):
        if not word.isalpha() and _CODE_TOKEN.search(word[:200]):
            set_aside.append(Piece("url or path" if "/" in word else "code", word))
            words[index] = CODE_WORD + (word[-1] if word[-1] in ".,?!" else "")
    return " ".join(words)
