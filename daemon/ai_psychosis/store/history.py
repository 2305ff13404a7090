"""Read JSONL as people and crashes leave it: in chunks, unless it was saved as UTF-16 or 32."""

import codecs
import sys
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, Generic, TypeVar

import msgspec

from ..base import text

CHUNK_BYTES = 1 << 18
MAX_LINE_BYTES = 32 << 20

T = TypeVar("T")


class Lines(Generic[T]):
    """The records of a file; none if it is missing. `skipped` counts the lines that were not."""

    def __init__(self, path: str, record_type: type[T]) -> None:
        self.path = path
        self.skipped = 0
        self._decoder = msgspec.json.Decoder(record_type, strict=False)

    def __iter__(self) -> Iterator[T]:
        for batch in self.batches():
            yield from batch

    def batches(self) -> Iterator[list[T]]:
        for chunk in chunks(self.path):
            try:
                yield self._decoder.decode_lines(chunk)
            except (ValueError, RecursionError):
                found = (self.decode(line) for line in chunk.splitlines() if line.strip())
                yield [record for record in found if record is not None]

    def decode(self, line: bytes) -> T | None:
        for attempt in (bytes, text.repaired_json):
            try:
                return self._decoder.decode(attempt(line))
            except (ValueError, RecursionError):
                pass
        self.skipped += 1
        return None


def chunks(path: str) -> Iterator[bytes]:
    try:
        with open(path, "rb", buffering=0) as file:
            yield from chunks_of(file)
    except FileNotFoundError:
        return


def chunks_of(stream: BinaryIO, limit: int = sys.maxsize) -> Iterator[bytes]:
    """Up to `limit` bytes of the stream, as UTF-8, cut after line ends."""
    pending: list[bytes] = []
    pending_bytes = 0
    for block in _as_utf8(_blocks(stream, limit)):
        if end := block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1:
            yield b"".join([*pending, memoryview(block)[:end]])
            pending, pending_bytes = [], 0
        if pending_bytes < MAX_LINE_BYTES:  # beyond it, the line reads as torn
            pending.append(block[end:])
            pending_bytes += len(block) - end
    yield b"".join(pending)


def _blocks(stream: BinaryIO, limit: int) -> Iterator[bytes]:
    while block := stream.read(min(CHUNK_BYTES, limit)):
        limit -= len(block)
        yield block


def _as_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(blocks, b"")
    if not (encoding := text.wide_encoding(first)):
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from blocks
        return
    # If an editor saved the history as UTF-16, hooks have gone on appending UTF-8 to it.
    content = b"".join(chain([first], blocks))
    appended_at = content.find(b'\n{"')
    wide = content if appended_at < 0 else content[: appended_at + appended_at % 2]
    yield wide.decode(encoding, "replace").encode()
    yield b"\n" + content[len(wide) :] if appended_at >= 0 else b""
