"""Codex's tools: what a call did, in terms that know nothing of the client."""

import re
from itertools import islice, takewhile

from msgspec import Struct, structs

from ...engine.events import EDIT, LOOK, OTHER
from ...evidence.facts import ANY, Command, Delegated, Fact, Run, Write
from ..calls import MCP, Call, decoded, of_mcp, text_of
from ..events import Examined
from . import patches, rollout
from .rollout import Item

SHELL, PATCH = "Bash", "apply_patch"
MAX_CAUGHT_UP = 40
_AWAITS_SUBAGENT = "wait_agent"  # the client may put a namespace before this, and the next
# These look at nothing. Any tool that is in no list may have shown the assistant something.
_BOOKKEEPING = ("update_plan", "_goal", "request_user_input", "spawn_agent", "close_agent")


class _Given(Struct):
    command: str = ""


def examine(call: Call, rollout_path: str, call_id: str) -> Examined:
    """Of a hook's call. Its payload has no exit status, and of a long command only the end."""
    if call.name.startswith(MCP):
        return of_mcp(call)
    if call.name.endswith(_AWAITS_SUBAGENT):
        return LOOK, [Delegated()]
    if call.name not in (SHELL, PATCH):
        return OTHER if call.name.endswith(_BOOKKEEPING) else LOOK, []
    given = decoded(call.given, _Given).command
    if call.name == PATCH:
        return of_writes(patches.writes(given, call.project, call.folder))
    found = next(rollout.completed(rollout_path, call_id), None) if call_id else None
    item = found[1] if found else Item()
    output = max(item.aggregated_output or "", text_of(call.response), key=len)
    ran = Command(project=call.project, folder=call.folder, line=given, output=output)
    return _of_command(ran, item)


def examine_item(item: Item, project: str) -> Examined:
    """Of a command, a patch or an MCP call as the rollout has it."""
    if item.type == rollout.CALLED:
        error = "" if item.status == "failed" else None
        return of_mcp(Call(name=name_of(item), given=item.arguments, error=error, project=project))
    if item.type == rollout.PATCHED:
        changes = islice(item.changes.items(), patches.MAX_FILES)
        return of_writes([patches.write(n, c.type, _diff(c), project, project) for n, c in changes])
    # A list is a shell, its options and the line.
    line = item.command if isinstance(item.command, str) else "".join(item.command[-1:])
    output = item.aggregated_output or ""
    return _of_command(Command(project=project, folder=project, line=line, output=output), item)


def catch_up(rollout_path: str, since: float, project: str) -> Examined:
    """The commands that fire no hook: the person's own, and those that end in the background."""
    latest = islice(rollout.completed(rollout_path, rollout.RAN), MAX_CAUGHT_UP)
    new = takewhile(lambda each: (each[0].completed_at_ms or 0) / 1000 > since, latest)
    return OTHER, [fact for _, item in reversed([*new]) for fact in examine_item(item, project)[1]]


def name_of(item: Item) -> str:
    """What a hook would have called the tool."""
    names = {rollout.RAN: SHELL, rollout.PATCHED: PATCH}
    return names.get(item.type) or f"{MCP}{item.server}__{item.tool}"


def of_writes(writes: list[Write]) -> Examined:
    from ...evidence import calls

    return EDIT, [fact for write in writes for fact in calls.of_write(write)]


def _diff(change: rollout.Change) -> str:
    return change.unified_diff or re.sub("(?m)^", "+", change.content)


def _of_command(command: Command, item: Item) -> Examined:
    from ...evidence import calls

    if not command.line.strip():
        return LOOK, [Run(ANY)]
    shell = "".join(item.command[:1]).lower()
    command = structs.replace(
        command,
        folder=_folder(item.cwd) if item.cwd else command.folder,
        is_powershell="powershell" in shell or "pwsh" in shell,
        # A command that was cut off or never began has a negative one.
        status=item.exit_code if (item.exit_code or 0) >= 0 else None,
    )
    facts: list[Fact]
    facts, has_looked = calls.of_command(command)
    return LOOK if has_looked else OTHER, facts


def _folder(url: str) -> str:
    path = re.sub(r"^file://(?:/(?=\w:))?", "", url)
    if "%" not in path or path == url:
        return path
    from urllib.parse import unquote

    return unquote(path)
