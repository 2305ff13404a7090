"""What tool calls have in common in every client: files that are written, and MCP tools."""

import re
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from ..engine.events import LOOK, OTHER
from ..evidence import facts
from ..evidence.facts import Fact, Run, Write
from .events import Examined

MCP = "mcp__"  # how the name of such a tool begins
MAX_CHANGE_BYTES = 1 << 17  # of a larger call, only the path is decoded
# An MCP tool is known only by the words in its name. The first that fits applies.
_MCP_WRITES = r"edit|write|replace|patch|insert|create_\w*file|rename_symbol"
_MCP_CHECKS = (
    (r"diagnostic|problems", facts.TYPES),
    (r"browser|playwright|puppeteer|chrome|preview|simulator|screenshot|sql|query|http", facts.USE),
    (r"test|build|exec|terminal|shell|command|run_|workflow|check", facts.ANY),
)

T = TypeVar("T")


class Call(Struct, frozen=True, kw_only=True):
    """A tool call as a hook or a transcript gives it."""

    name: str
    given: Raw
    response: Raw = Raw()
    error: str | None = None  # None: it did not fail
    was_interrupted: bool = False
    project: str = ""
    folder: str = ""
    by_subagent: bool = False


class _Path(Struct):
    file_path: str = ""
    notebook_path: str = ""
    path: str = ""
    relative_path: str = ""


class _Change(Struct):
    old_string: str = ""
    new_string: str = ""


class _Changes(_Change):
    edits: list[_Change] = []
    content: str | None = None


class _Overwritten(Struct, rename="camel"):
    original_file: str | None = None


def path_of(call: Call) -> str:
    given = decoded(call.given, _Path)
    return given.file_path or given.notebook_path or given.path or given.relative_path


def of_editor(call: Call) -> list[Fact]:
    """The facts of a call that changes one file."""
    from ..evidence import calls

    changes: list[tuple[str, str]] = []
    if len(call.given) + len(call.response) <= MAX_CHANGE_BYTES:
        given = decoded(call.given, _Changes)
        changes = [(each.old_string, each.new_string) for each in (given, *given.edits)]
        old = None if given.content is None else decoded(call.response, _Overwritten).original_file
        if old and given.content is not None:
            changes = [(old, given.content)]
    write = Write(
        project=call.project,
        folder=call.folder,
        failed=call.error is not None,
        path=path_of(call),
        changes=tuple(filter(any, changes)),
    )
    return calls.of_write(write)


def of_mcp(call: Call) -> Examined:
    name = call.name.lower()
    if re.search(_MCP_WRITES, name.rpartition("__")[2]) and path_of(call):
        return OTHER, of_editor(call)
    kind = next((kind for pattern, kind in _MCP_CHECKS if re.search(pattern, name)), None)
    return LOOK, [Run(kind)] if kind and call.error is None else []


def text_of(raw: Raw) -> str:
    return decoded(raw, str)


def decoded(raw: Raw, kind: type[T]) -> T:
    """What cannot be read says nothing."""
    try:
        return msgspec.json.decode(raw, type=kind)
    except (ValueError, RecursionError):
        return kind()
