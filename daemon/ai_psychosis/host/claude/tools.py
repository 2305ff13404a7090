"""The client's tools: what a call did, in terms that know nothing of the client."""

import re
from zlib import crc32

import msgspec
from msgspec import Struct

from ...engine.events import EDIT, LOOK, OTHER
from ...evidence import facts
from ...evidence.facts import Command, Delegated, Fact, Run, TaskEnd
from ..calls import MCP, Call, decoded, of_editor, of_mcp, path_of
from ..events import Examined

EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SHELLS = ("Bash", "PowerShell")
# The client makes these, for the session or, under a name like agent-ID, for one subagent.
_WORKTREE = r".{0,1000}[/\\]\.claude[/\\]worktrees[/\\]([^/\\]+)"
_SUBAGENTS = ("Agent", "Task")
_POLLS = ("BashOutput", "TaskOutput")
# These look at nothing. Any tool that is in no list may have shown Claude something.
_BOOKKEEPING = (
    *("LS", "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "TaskStop"),
    *("ToolSearch", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ScheduleWakeup"),
)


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
    file: _File | None = None
    task: "_Response | None" = None


def examine(call: Call) -> Examined:
    if worktree := "worktrees" in call.folder and re.match(_WORKTREE, call.folder):
        if call.by_subagent and worktree[1].startswith("agent-"):
            return EDIT if call.name in EDITORS else LOOK, []
        call = msgspec.structs.replace(call, project=worktree[0])
    name = call.name
    if name in SHELLS:
        return _of_shell(call)
    if name in EDITORS:
        return EDIT, of_editor(call)
    if name in _SUBAGENTS:
        return LOOK, [] if decoded(call.response, _Response).is_async else [Delegated()]
    if name in _POLLS or (name == "Read" and path_of(call).endswith(".output")):
        return LOOK, _of_poll(call)
    if name == "WebFetch" and "//localhost" in decoded(call.given, _Given).url:
        return LOOK, [Run(facts.USE)]
    if name.startswith(MCP):
        return of_mcp(call)
    return OTHER if name in _BOOKKEEPING else LOOK, []


def task_number(task_id: str) -> int:
    """For matching a background run with its end."""
    return crc32(task_id.encode("utf-8", "replace"))


def examine_notice(text: str) -> Examined:
    """What the client's notice about a background task says."""
    return OTHER, _of_notice(text)


def _of_notice(text: str) -> list[Fact]:
    head = text[:2000]
    if "<task-notification>" not in head:
        return []
    if "<summary>Agent" in head:
        return [Delegated()]
    task, status = re.search("<task-id>([^<]*)", head), re.search(r"exit code (\d{1,3})", head)
    return [TaskEnd(task_number(task[1]), int(status[1]) if status else None)] if task else []


def _of_shell(call: Call) -> Examined:
    from ...evidence import calls

    given, response = decoded(call.given, _Given), decoded(call.response, _Response)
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


def _of_poll(call: Call) -> list[Fact]:
    from ...evidence import calls

    response = decoded(call.response, _Response)
    response = response.task or response
    read = response.file.content if response.file else ""
    return calls.of_output("\n".join([response.stdout, response.stderr, response.output, read]))
