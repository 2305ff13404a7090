"""What a tool call did, in the engine's terms. Its path or command goes no further than here."""

import re

import msgspec
from msgspec import Raw, Struct

from ..engine.events import CHECK, COMMAND, EDIT, NOTES, OTHER, READ, TEST

MAX_COMMAND_CHARS = 2000
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SHELLS = ("Bash", "PowerShell")
_READERS = ("Read", "Grep", "Glob", "NotebookRead", "WebSearch")
# These look at nothing. Any tool that is in no list may be a browser or a subagent, so it checks.
_BOOKKEEPING = (
    *("LS", "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "TaskStop"),
    *("ToolSearch", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ScheduleWakeup"),
)
_NOTES_ENDINGS = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt", ".org", ".gitignore")
_NOTES_NAMES = ("readme", "changelog", "license", "notes", "todo", "authors")
_BUILD_FILES = ("requirements", "constraints", "cmakelists")  # these end in .txt too

# By a command's first word, or its first two.
_IDLE = ("ls", "ll", "dir", "pwd", "cd", "echo", "true", "date", "sleep", "tree", "mkdir", "clear")
_IDLE_GIT = ("status", "add", "branch")
_READING = ("cat", "head", "tail", "grep", "rg", "sed", "awk", "find", "wc", "diff", "less", "sort")
_READING_GIT = ("diff", "log", "show", "blame", "grep")
_RUNS_TESTS = r"\b(?:py\.?test|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox|nox|nextest)\b"
_RUNS_TESTS += r"|[ /]tests?(?::|\.sh| |$)"
_TELLS_MOST = (TEST, COMMAND, CHECK, READ, OTHER)


class _Input(Struct):
    file_path: str = ""
    notebook_path: str = ""
    command: str = ""


_decode = msgspec.json.Decoder(_Input).decode


def kind_of(tool_name: str, tool_input: Raw) -> str:
    """An input that cannot be read is taken for code, or for a command that could be a check."""
    if tool_name not in EDITORS + SHELLS:
        return READ if tool_name in _READERS else OTHER if tool_name in _BOOKKEEPING else CHECK
    try:
        given = _decode(tool_input)
    except (ValueError, RecursionError):
        given = _Input()
    if tool_name in EDITORS:
        return NOTES if _is_notes(given.file_path or given.notebook_path) else EDIT
    if not given.command.strip() or len(given.command) > MAX_COMMAND_CHARS:
        return COMMAND
    # What is quoted is an argument, such as a pattern or a commit message.
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "x", given.command)
    kinds = {_kind_of_step(step.split()) for step in re.split(r"&&|\|\|?|[;\n]|\$\(", unquoted)}
    return min(kinds, key=_TELLS_MOST.index)


def _is_notes(path: str) -> bool:
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    return name in _NOTES_NAMES or (
        name.endswith(_NOTES_ENDINGS) and not name.startswith(_BUILD_FILES)
    )


def _kind_of_step(words: list[str]) -> str:
    program, action = [*words, "", ""][:2]
    if not program or program in _IDLE or (program == "git" and action in _IDLE_GIT):
        return OTHER
    if program in _READING or (program == "git" and action in _READING_GIT):
        return READ
    if program in ("git", "gh"):  # a commit may run hooks, but its failing says nothing of tests
        return CHECK
    return TEST if re.search(_RUNS_TESTS, " ".join(words)) else COMMAND
