"""Small file operations that leave files private and never half written."""

import os
import stat
import time
from collections.abc import Callable

from .system import BINARY, NON_BLOCKING

RETRY_AFTER_S = (0.005, 0.01, 0.02, 0.04)
_WRITE = os.O_WRONLY | os.O_CREAT | BINARY


def read(path: str, limit: int = 1 << 26, offset: int = 0) -> bytes | None:
    """Up to `limit` bytes, or None if there is no file. A pipe or device could hang a hook."""
    try:
        descriptor = os.open(path, os.O_RDONLY | BINARY | NON_BLOCKING)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        found = os.fstat(descriptor)
        if not stat.S_ISREG(found.st_mode):
            raise OSError(0, "Not a regular file")
        if offset:
            os.lseek(descriptor, offset, os.SEEK_SET)
        return os.read(descriptor, max(0, min(limit, found.st_size - offset)))
    finally:
        os.close(descriptor)


def size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except (OSError, ValueError):
        return 0


def replace(path: str, content: bytes) -> None:
    """Readers see the old content or the new. Callers hold the lock, so one draft name will do."""
    draft = path + ".tmp"
    try:
        write_at(draft, 0, content)
        rename(draft, path)
    except OSError:
        remove(draft)
        raise


def write_at(path: str, offset: int, content: bytes) -> None:
    """Make `content` all that follows `offset`. On a full disk, nothing follows it."""
    descriptor = os.open(path, _WRITE, 0o600)
    try:
        if os.fstat(descriptor).st_size > offset:
            os.ftruncate(descriptor, offset)
        os.lseek(descriptor, offset, os.SEEK_SET)
        try:
            while content:
                content = content[os.write(descriptor, content) :]
        except OSError:
            os.ftruncate(descriptor, offset)
            raise
    finally:
        os.close(descriptor)


def remove(path: str) -> None:
    try:
        _patiently(lambda: os.unlink(path))
    except FileNotFoundError:
        pass


def rename(source: str, target: str) -> None:
    """In one step, over whatever is there."""
    _patiently(lambda: os.replace(source, target))


def _patiently(change: Callable[[], None]) -> None:
    """On Windows a file cannot go while a virus scanner or another hook has it open."""
    for wait_s in RETRY_AFTER_S:
        try:
            return change()
        except PermissionError:
            time.sleep(wait_s)
    return change()


class Tally:
    """A count kept as a file's size. It needs no lock, and it still works on a full disk."""

    def __init__(self, path: str) -> None:
        self.path = path

    def add(self) -> None:
        try:
            descriptor = os.open(self.path, _WRITE | os.O_APPEND, 0o600)
            try:
                os.write(descriptor, b"\n")
            except OSError:
                os.ftruncate(descriptor, self.count() + 1)
            finally:
                os.close(descriptor)
        except OSError:
            pass

    def count(self) -> int:
        return size(self.path)

    def last_added_at(self) -> float:
        return os.stat(self.path).st_mtime

    def clear(self) -> None:
        try:
            os.unlink(self.path)
        except OSError:
            pass
