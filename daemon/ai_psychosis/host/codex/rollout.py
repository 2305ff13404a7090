"""A rollout is Codex's transcript. It says what the payloads leave out, so hooks read its end."""

from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct

from ...base import files
from ..calls import decoded

FIRST_BLOCK_BYTES, MAX_SEARCHED_BYTES, MAX_HEAD_BYTES = 1 << 15, 1 << 22, 1 << 17
HEAD, TURN_BEGAN, TURN_ENDED = "session_meta", "task_started", "task_complete"
TYPED, SAID = "UserMessage", "AgentMessage"
RAN, PATCHED, CALLED = "CommandExecution", "FileChange", "McpToolCall"
# Who began a turn. A goal or a queued message says nothing of whether a person is there.
BY_PERSON, BY_SCRIPT, QUEUED = "user", "exec", "queue"


class Text(Struct):
    text: str = ""


class Change(Struct):
    type: str = ""
    content: str = ""
    unified_diff: str = ""


class Item(Struct):
    """Something that a turn has completed. Which fields it has depends on its type."""

    type: str = ""
    id: str = ""
    status: str | None = None
    content: Raw = Raw()
    command: list[str] | str = ""
    cwd: str | None = None
    source: object = None
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: dict[str, Change] = {}
    server: str = ""
    tool: str = ""
    arguments: Raw = Raw()

    @property
    def words(self) -> str:
        return "\n".join(part.text for part in decoded(self.content, list[Text]) if part.text)

    @property
    def is_persons_command(self) -> bool:
        return self.source == "user_shell"


class Attribution(Struct):
    turn_trigger: str | None = None


class Body(Struct):
    type: str = ""
    item: Item | None = None
    turn_id: str | None = None
    thread_id: str | None = None
    completed_at_ms: float | None = None
    turn_attribution: Attribution | None = None
    collaboration_mode_kind: str | None = None
    model: object = None
    # Of the first row.
    id: str | None = None
    session_id: str | None = None
    cwd: str | None = None
    originator: str | None = None
    source: object = None

    @property
    def trigger(self) -> str | None:
        return self.turn_attribution.turn_trigger if self.turn_attribution else None

    @property
    def was_begun_by_person(self) -> bool:
        return self.originator != "codex_exec"

    @property
    def is_subagents(self) -> bool:
        return isinstance(self.source, dict) and "subagent" in self.source


class Row(Struct):
    type: str = ""
    payload: Body | None = None


_decode = msgspec.json.Decoder(Row).decode


def head(path: str) -> Body:
    """What the first row says of the session; nothing if it cannot be read."""
    return _body(_read(path, MAX_HEAD_BYTES, 0).partition(b"\n")[0]) or Body()


def turns(path: str) -> Iterator[Body]:
    """The beginnings of the latest turns, the newest first."""
    return (each for each in _backwards(path, TURN_BEGAN) if each.type == TURN_BEGAN)


def is_attended(path: str) -> bool:
    """Either of the terminal and a script can resume the other's session."""
    for turn in turns(path):
        if turn.trigger in (BY_PERSON, BY_SCRIPT):
            return turn.trigger == BY_PERSON
    return head(path).was_begun_by_person


def completed(path: str, mark: str) -> Iterator[tuple[Body, Item]]:
    """The latest items whose type or id is `mark`, the newest first."""
    for body in _backwards(path, mark):
        if body.item and mark in (body.item.type, body.item.id):
            yield body, body.item


def first_words(path: str, offset: int) -> str:
    for line in _read(path, MAX_SEARCHED_BYTES // 4, offset).split(b"\n"):
        body = _body(line) if SAID.encode() in line else None
        if body and body.item and body.item.type == SAID and (words := body.item.words.strip()):
            return words
    return ""


def _backwards(path: str, mark: str) -> Iterator[Body]:
    """The rows that have `mark` as a string. What is sought is mostly in the last block."""
    needle, end = msgspec.json.encode(mark), files.size(path)
    earliest, block_bytes, torn = max(0, end - MAX_SEARCHED_BYTES), FIRST_BLOCK_BYTES, b""
    while end > earliest:
        start = max(earliest, end - block_bytes)
        lines = (_read(path, end - start, start) + torn).split(b"\n")
        torn = lines.pop(0) if start else b""
        yield from filter(None, (_body(line) for line in reversed(lines) if needle in line))
        end, block_bytes = start, block_bytes * 4


def _body(line: bytes) -> Body | None:
    try:
        return _decode(line).payload
    except (ValueError, RecursionError):
        return None


def _read(path: str, limit: int, offset: int) -> bytes:
    try:
        return files.read(path, limit, offset) or b""
    except (OSError, ValueError):
        return b""
