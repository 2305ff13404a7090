"""The client's end of a Unix socket."""

import sys

assert sys.platform != "win32"

import _socket  # noqa: E402
import posix  # noqa: E402
import time  # noqa: E402

_IS_FOLDER = 0o040000
_TYPE_AND_OTHERS = 0o170077


def runtime_dir() -> str:
    """Short, since a socket's path is limited to 104 bytes, and the same whatever TMPDIR says."""
    parent = posix.environ.get(b"AI_PSYCHOSIS_RUNTIME_DIR") or b"/tmp"
    return f"{parent.decode('utf-8', 'surrogateescape')}/ai-psychosis-{posix.getuid()}"


def check_private(folder: str) -> None:
    """Anyone can make a folder in /tmp, and then listen in it."""
    found = posix.lstat(folder)
    if found.st_uid != posix.getuid() or found.st_mode & _TYPE_AND_OTHERS != _IS_FOLDER:
        raise PermissionError(f"{folder} is not a private folder of this user")


def address(data_dir: str) -> str:
    """Named for the folder itself, so that every spelling of its path finds the same daemon."""
    folder = posix.stat(data_dir)
    return f"{runtime_dir()}/{folder.st_dev:x}-{folder.st_ino:x}.sock"


def exchange(data_dir: str, parts: list[bytes], deadline: float) -> bytes:
    check_private(runtime_dir())
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)

    def keep_deadline() -> None:
        connection.settimeout(max(0.001, deadline - time.monotonic()))

    try:
        keep_deadline()
        connection.connect(address(data_dir))
        for part in parts:
            keep_deadline()
            connection.sendall(part)
        reply = b""
        while reply[-1:] != b"\0":
            keep_deadline()
            if not (received := connection.recv(65536)):
                break
            reply += received
        return reply
    finally:
        connection.close()
