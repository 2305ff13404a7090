"""Split a command line into its steps, with tree-sitter's grammar for bash.

The grammar is trusted for what is a word, a command or a here-document. It does not bind `&&`, `|`
and redirects as bash does, so its tree is flattened into a row, and each step keeps the operator
that follows it.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_CHARS = 2000  # recovering from syntax errors takes time that grows faster than the text
MAX_STEPS, MAX_DEPTH = 100, 60
AND, OR, PIPE, THEN, BACKGROUND = "&&", "||", "|", ";", "&"
_OPERATORS = {AND: AND, OR: OR, PIPE: PIPE, "|&": PIPE, BACKGROUND: BACKGROUND}
# The status of a command inside one of these says nothing of the line's.
_HIDING = ("command_substitution", "process_substitution", "negated_command", "function_definition")
_BRANCHING = ("if_statement", "while_statement", "for_statement", "case_statement")
_NO_WORDS = ("variable_assignment", "file_redirect", "herestring_redirect", "comment")
_HEREDOC = re.compile(r"(?<!<)<<-? ?['\"]?(\w{1,40})['\"]?[^\n]{0,500}\n")


class TooComplexError(ValueError):
    """The line is past one of the limits."""


class Step(Struct):
    """One simple command."""

    words: list[str]
    writes: list[str] = []  # the files that its output is sent to
    then: str = THEN
    is_hidden: bool = False


def steps(line: str, is_powershell: bool = False) -> list[Step]:
    """In the order in which they run. Raises TooComplexError."""
    line = _as_bash(line[: MAX_CHARS + 1]) if is_powershell else _without_heredoc_bodies(line)
    if len(line) > MAX_CHARS:
        raise TooComplexError
    found: list[Step] = []
    _flatten(_parser().parse(line.encode("utf-8", "replace")).root_node, found, 0)
    return found


def shows_success(row: list[Step], number: int) -> bool:
    """Whether the line's exit status of 0 means that this step succeeded."""
    step, has_pipefail = row[number], any("pipefail" in each.words for each in row[:number])
    if step.is_hidden or (step.then == PIPE and not has_pipefail) or row[-1].then == BACKGROUND:
        return False
    is_alternative = number > 0 and row[number - 1].then == OR
    return not is_alternative and all(each.then in (AND, PIPE) for each in row[number:-1])


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def _flatten(node: "Node", row: list[Step], depth: int) -> None:
    if depth > MAX_DEPTH or len(row) > MAX_STEPS:
        raise TooComplexError
    first = previous = len(row)
    for child in node.children:
        if child.type in _OPERATORS and not child.is_named and row:
            row[-1].then = _OPERATORS[child.type]
            if _is_group(child.prev_sibling) and child.type != AND:
                _hide(row[previous:-1])  # in `(a && b) | c`, neither shows
        elif child.type == "file_redirect":
            _redirect(child, row)
        elif child.child_count and child.type != "heredoc_body":
            previous = len(row)
            _flatten(child, row, depth + 1)
    if node.type == "command":
        parts = (each for each in node.named_children if each.type not in _NO_WORDS)
        row.append(Step([_unquoted(each) for each in parts]))
    elif node.type in _HIDING + _BRANCHING:
        _hide(row[first:])


def _is_group(node: "Node | None") -> bool:
    while node and node.type == "redirected_statement":
        node = node.child_by_field_name("body")
    return node is not None and node.type in ("subshell", "compound_statement")


def _hide(row: list[Step]) -> None:
    for step in row:
        step.is_hidden = True


def _redirect(node: "Node", row: list[Step]) -> None:
    target = node.child_by_field_name("destination")
    if row and target and any(each.type in (">", ">>", "&>", ">|") for each in node.children):
        row[-1].writes.append(_unquoted(target))


def _unquoted(node: "Node") -> str:
    word = (node.text or b"").decode("utf-8", "replace")
    return word[1:-1] if node.type in ("string", "raw_string") else word.replace("\\ ", " ")


def _without_heredoc_bodies(line: str) -> str:
    """They are whole files, which would use up the limit."""
    kept: list[str] = []
    position = 0
    while len(kept) < MAX_STEPS and (
        start := _HEREDOC.search(line, position, position + MAX_CHARS)
    ):
        if (end := line.find(f"\n{start[1]}", start.end() - 1)) < 0:
            break
        kept.append(line[position : start.end()])
        position = end + 1
    return "".join([*kept, line[position : position + MAX_CHARS + 1]])


def _as_bash(line: str) -> str:
    """PowerShell's common forms differ from bash's in little but their punctuation."""
    line = re.sub(r"`\r?\n", " ", line).replace("\\", "/").replace("*>", "&>")
    line = re.sub(r"""@(['"])\r?\n.*?\n\1@""", "echo", line, flags=re.S)
    line = re.sub(r";\s*if \((?:\$\?|\$LASTEXITCODE -eq 0)\)\s*\{([^{}]*)\}", r" && \1", line)
    line = re.sub(r"""(^|;\s*)(?=['"])""", r"\1echo ", line)  # a string by itself is printed
    line = re.sub(r"(^|[;|&]\s*)& ", r"\1", line)
    line = re.sub(r"\$(?:env:)?(\w+) ?= ?", r"\1=", line)
    punctuation = {"{": " ; ", "}": " ; ", "(": " ", ")": " "}
    return re.sub(r"""'[^']*'|"[^"]*"|[(){}]""", lambda m: punctuation.get(m[0], m[0]), line)
