"""Keep the result of parsing a config file, so that a cold hook need not load PyYAML.

It is only a cache: when it is missing, torn or stale, the file is parsed again.
"""

import marshal
from typing import Any
from zlib import crc32

from .. import link
from ..base import files

READING = 2  # raised when the same file comes to mean something else


def recall(path: str, source: bytes) -> dict[str, Any] | None:
    try:
        key, values = marshal.loads(files.read(path) or b"")
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return values if key == _key(source) else None


def keep(path: str, source: bytes, values: dict[str, Any]) -> None:
    try:
        files.write_at(path, 0, marshal.dumps((_key(source), values)))
    except OSError:
        pass


def _key(source: bytes) -> tuple[str, int, int]:
    return f"{link.version()}/{READING}", len(source), crc32(source)
