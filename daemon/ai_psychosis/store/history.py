"""Read JSONL as people and crashes leave it, in bounded memory."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO, Generic, TypeVar

import msgspec

from .. import text

CHUNK_BYTES = 1 << 18
MAX_LINE_BYTES = 48 << 20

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
    """The file as UTF-8, cut at line ends."""
    try:
        file = open(path, "rb")  # noqa: SIM115
    except FileNotFoundError:
        return
    with file:
        pending: list[bytes] = []
        for block in _blocks(file):
            whole, line_end, rest = block.rpartition(b"\n" if b"\n" in block else b"\r")
            if line_end:
                yield b"".join([*pending, whole])
                pending = []
            if len(pending) * CHUNK_BYTES < MAX_LINE_BYTES:  # beyond, the line reads as torn
                pending.append(rest)
        yield b"".join(pending)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    block = file.read(CHUNK_BYTES)
    encoding = text.wide_encoding(block)
    if encoding and (plain_from := _utf8_tail(file)) is not None:
        # Saved as UTF-16 by an editor, then appended to by a hook.
        file.seek(0)
        yield file.read(plain_from).decode(encoding, "replace").encode() + b"\n"
        encoding, block = None, file.read(CHUNK_BYTES)
    decoder = codecs.getincrementaldecoder(encoding)("replace") if encoding else None
    block = block.removeprefix(codecs.BOM_UTF8)
    while block:
        yield decoder.decode(block).encode() if decoder else block
        block = file.read(CHUNK_BYTES)


def _utf8_tail(file: BinaryIO) -> int | None:
    resume_at = file.tell()
    file.seek(0)
    position, found = 0, -1
    while found < 0 and len(block := file.read(CHUNK_BYTES)) > 2:
        found = block.find(b'\n{"')
        position = file.seek(-2, 1) + 2 - len(block) + found
    file.seek(resume_at)
    # A line end that is UTF-16BE's own belongs to the wide part, which has an even length.
    return position + position % 2 if found >= 0 else None
