"""The rows of the client's transcripts."""

import re
from datetime import datetime

from msgspec import Raw, Struct

from ...base import files
from ...store.history import Lines
from . import speaker

MAX_TURN_BYTES = 1 << 20
_INTERRUPTED = "[Request interrupted"
_WARM_UP = "Warmup"  # some clients start idle subagents with this, and refuse all their calls
# How the client begins the result of a call that it did not run. One that ran may say anything
# further on, such as "Permission denied".
_NEVER_RAN = re.compile(
    rb'(?:\[\s*\{(?:\s*"type":\s*"text",)?\s*"text":\s*)?"(?:Error: )?'
    rb"(?:<tool_use_error>|\[Request interrupted|Warmup|Sibling tool call|Cancelled: "
    rb"|Permission (?:to use|for this)|The user (?:doesn.{1,6}t want|rejected|denied)"
    rb"|Claude requested permissions|This command requires approval|(?:Hook )?PreToolUse:)"
)


class Block(Struct):
    type: str = ""
    text: str = ""
    name: str = ""
    id: str = ""
    tool_use_id: str = ""
    input: Raw = Raw()
    is_error: bool | None = None
    content: Raw = Raw()  # a tool's result, which can be megabytes


Content = str | list[Block]


class Body(Struct):
    content: Content = ""
    model: str | None = None


class Origin(Struct):
    kind: str = ""


class Attachment(Struct):
    type: str = ""
    prompt: Content = ""
    origin: Origin | None = None


class Row(Struct, rename="camel"):
    type: str = ""
    uuid: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    entrypoint: str | None = None
    prompt_source: str | None = None
    origin: Origin | None = None
    is_meta: bool = False
    is_sidechain: bool = False
    is_compact_summary: bool = False
    tool_use_result: Raw = Raw()
    tool_denial_kind: str | None = None
    message: Body | None = None
    attachment: Attachment | None = None

    @property
    def blocks(self) -> list[Block]:
        content = self.message.content if self.message else ""
        return content if isinstance(content, list) else [Block("text", content)]

    @property
    def is_message(self) -> bool:
        is_queued = self.attachment is not None and self.attachment.type == "queued_command"
        return is_queued or self.type in ("user", "assistant")

    @property
    def attended(self) -> bool:
        if self.entrypoint:
            return not self.entrypoint.startswith("sdk-")
        return self.prompt_source != "sdk"

    @property
    def is_interruption(self) -> bool:
        return self.type == "user" and any(b.text.startswith(_INTERRUPTED) for b in self.blocks)

    @property
    def is_warm_up(self) -> bool:
        return self.is_sidechain and self.type == "user" and _text_of(self.blocks) == _WARM_UP

    def never_ran(self, result: Block) -> bool:
        """Whether a tool call was denied, invalid or cancelled. No hook fires for those."""
        opening = bytes(memoryview(result.content)[:120]) if result.is_error else b""
        return bool(self.tool_denial_kind) or bool(_NEVER_RAN.match(opening))

    @property
    def reply_text(self) -> str:
        """What Claude says to the person in this row."""
        if self.type != "assistant" or self.is_sidechain or not self.message:
            return ""
        is_client_notice = self.message.model == "<synthetic>"
        return "" if is_client_notice else _text_of(self.message.content).strip()

    @property
    def prompt_text(self) -> str | None:
        """What the person said in this row, if it is their prompt."""
        if self.is_meta or self.is_sidechain or self.is_compact_summary or self.tool_use_result:
            return None
        if self.attachment and self.attachment.type == "queued_command":
            origin, content = self.attachment.origin, self.attachment.prompt
        elif self.type == "user" and self.message and self.prompt_source != "system":
            origin, content = self.origin, self.message.content
        else:
            return None
        if origin and origin.kind not in ("human", "channel"):  # older clients give no origin
            return None
        if isinstance(content, list) and any(block.type == "tool_result" for block in content):
            return None
        words = _text_of(content)
        if words.startswith("<command-message>"):
            words = f"{_tagged(words, 'command-name')} {_tagged(words, 'command-args')}"
        return words if speaker.is_persons(words) else None


def first_words(path: str, offset: int) -> str:
    """The first thing that Claude said in the turn that began at `offset`; "" if not found."""
    try:
        window = files.read(path, MAX_TURN_BYTES, offset) or b""
    except (OSError, ValueError):
        return ""
    # The client writes late, so the end of the turn before may lie past the offset too.
    before_prompt, seen_prompt = "", False
    for row in filter(None, map(Lines(path, Row).decode, window.splitlines())):
        if row.reply_text and seen_prompt:
            return row.reply_text
        before_prompt = before_prompt or row.reply_text
        seen_prompt = seen_prompt or row.prompt_text is not None
    return "" if seen_prompt else before_prompt


def _text_of(content: Content) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.text for block in content if block.type == "text")


def _tagged(words: str, tag: str) -> str:
    return words.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
