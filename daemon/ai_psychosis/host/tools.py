"""The client's tools: what a call did, in terms that know nothing of the client."""

import re
from typing import TypeVar
from zlib import crc32

import msgspec
from msgspec import Raw, Struct

from ..engine.events import EDIT, LOOK, OTHER
from ..evidence import facts
from ..evidence.facts import Command, Delegated, Fact, Run, TaskEnd, Write

EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SHELLS = ("Bash", "PowerShell")
MAX_CHANGE_BYTES = 1 << 17  # of a larger call, only the path is decoded
# The client makes these, for the session or, under a name like agent-ID, for one subagent.
_WORKTREE = r".{0,1000}[/\\]\.claude[/\\]worktrees[/\\]([^/\\]+)"
_SUBAGENTS = ("Agent", "Task")
_POLLS = ("BashOutput", "TaskOutput")
# These look at nothing. Any tool that is in no list may have shown Claude something.
_BOOKKEEPING = (
    *("LS", "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "TaskStop"),
    *("ToolSearch", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ScheduleWakeup"),
)
# An MCP tool is known only by the words in its name. The first that fits applies.
_MCP_WRITES = r"edit|write|replace|patch|insert|create_\w*file|rename_symbol"
_MCP_CHECKS = (
    (r"diagnostic|problems", facts.TYPES),
    (r"browser|playwright|puppeteer|chrome|preview|simulator|screenshot|sql|query|http", facts.USE),
    (r"test|build|exec|terminal|shell|command|run_|workflow|check", facts.ANY),
)

S = TypeVar("S", bound=Struct)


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

    @property
    def named(self) -> str:
        return self.file_path or self.notebook_path or self.path or self.relative_path


class _Change(Struct):
    old_string: str = ""
    new_string: str = ""


class _Changes(_Change):
    edits: list[_Change] = []
    content: str | None = None


class _Given(Struct):
    command: str = ""
    url: str = ""
    run_in_background: bool = False


class _File(Struct):
    content: str = ""


class _Response(Struct, rename="camel"):
    stdout: str = ""
    stderr: str = ""
    output: str = ""
    interrupted: bool = False
    background_task_id: str | None = None
    return_code_interpretation: str | None = None  # a status that the client takes for harmless
    is_async: bool = False
    original_file: str | None = None
    file: _File | None = None
    task: "_Response | None" = None


def examine(call: Call) -> tuple[str, list[Fact]]:
    """The call's kind for the engine, and its facts for the ledger."""
    if worktree := "worktrees" in call.folder and re.match(_WORKTREE, call.folder):
        if call.by_subagent and worktree[1].startswith("agent-"):
            return EDIT if call.name in EDITORS else LOOK, []
        call = msgspec.structs.replace(call, project=worktree[0])
    name = call.name
    if name in SHELLS:
        return _of_shell(call)
    if name in EDITORS:
        return EDIT, _of_editor(call)
    if name in _SUBAGENTS:
        return LOOK, [] if _decoded(call.response, _Response).is_async else [Delegated()]
    if name in _POLLS or (name == "Read" and _decoded(call.given, _Path).named.endswith(".output")):
        return LOOK, _of_poll(call)
    if name == "WebFetch" and "//localhost" in _decoded(call.given, _Given).url:
        return LOOK, [Run(facts.USE)]
    if name.startswith("mcp__"):
        return _of_mcp(call)
    return OTHER if name in _BOOKKEEPING else LOOK, []


def text_of(error: Raw) -> str:
    try:
        return msgspec.json.decode(error, type=str)
    except (ValueError, RecursionError):
        return ""


def task_number(task_id: str) -> int:
    """For matching a background run with its end."""
    return crc32(task_id.encode("utf-8", "replace"))


def of_notification(text: str) -> list[Fact]:
    """What the client's notice about a background task says."""
    head = text[:2000]
    if "<task-notification>" not in head:
        return []
    if "<summary>Agent" in head:
        return [Delegated()]
    task, status = re.search("<task-id>([^<]*)", head), re.search(r"exit code (\d{1,3})", head)
    return [TaskEnd(task_number(task[1]), int(status[1]) if status else None)] if task else []


def _of_shell(call: Call) -> tuple[str, list[Fact]]:
    from ..evidence import calls

    given, response = _decoded(call.given, _Given), _decoded(call.response, _Response)
    if not given.command.strip():
        return LOOK, [Run(facts.ANY)]
    status = None if response.return_code_interpretation else 0
    if call.error is not None:
        found = re.match(r"(?:Error: )?Exit code (\d{1,3})", call.error)
        status = int(found[1]) if found else None
    task = response.background_task_id or ("" if given.run_in_background else None)
    command = Command(
        project=call.project,
        folder=call.folder,
        line=given.command,
        is_powershell=call.name == "PowerShell",
        output=call.error or f"{response.stdout}\n{response.stderr}",
        status=status,
        was_interrupted=call.was_interrupted or response.interrupted,
        task=None if task is None else task_number(task),
    )
    found_facts, has_looked = calls.of_command(command)
    return LOOK if has_looked else OTHER, found_facts


def _of_editor(call: Call) -> list[Fact]:
    from ..evidence import calls

    changes: list[tuple[str, str]] = []
    if len(call.given) + len(call.response) <= MAX_CHANGE_BYTES:
        given = _decoded(call.given, _Changes)
        changes = [(each.old_string, each.new_string) for each in (given, *given.edits)]
        if given.content is not None and (old := _decoded(call.response, _Response).original_file):
            changes = [(old, given.content)]
    write = Write(
        project=call.project,
        folder=call.folder,
        failed=call.error is not None,
        path=_decoded(call.given, _Path).named,
        changes=tuple(filter(any, changes)),
    )
    return calls.of_write(write)


def _of_poll(call: Call) -> list[Fact]:
    from ..evidence import calls

    response = _decoded(call.response, _Response)
    response = response.task or response
    read = response.file.content if response.file else ""
    return calls.of_output("\n".join([response.stdout, response.stderr, response.output, read]))


def _of_mcp(call: Call) -> tuple[str, list[Fact]]:
    name = call.name.lower()
    if re.search(_MCP_WRITES, name.rpartition("__")[2]) and _decoded(call.given, _Path).named:
        return OTHER, _of_editor(call)
    kind = next((kind for pattern, kind in _MCP_CHECKS if re.search(pattern, name)), None)
    return LOOK, [Run(kind)] if kind and call.error is None else []


def _decoded(raw: Raw, kind: type[S]) -> S:
    """What cannot be read says nothing."""
    try:
        return msgspec.json.decode(raw, type=kind)
    except (ValueError, RecursionError):
        return kind()
