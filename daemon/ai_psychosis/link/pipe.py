"""The client's end of a Windows named pipe.

Any user may create or open a pipe of any name. So each daemon writes its pipe's name and two
fresh secrets to a file in the data folder. The client shows the first, and sends no text until
the daemon has shown the second.
"""

import sys
import time

assert sys.platform == "win32"

import _winapi  # noqa: E402

CARD = "/run/pipe"
_BUSY = 231
_ANONYMOUS = 0x0010_0000  # the pipe's owner may not act as us


def _card(data_dir: str) -> list[bytes]:
    with open(data_dir + CARD, "rb") as card:
        fields = card.read().split()
    if len(fields) != 3:
        raise ConnectionError("the daemon is still starting")
    return fields


def exchange(data_dir: str, parts: list[bytes], deadline: float) -> bytes:
    name, client_secret, daemon_secret = _card(data_dir)
    pipe = _connect(name.decode(), deadline)
    try:
        _write(pipe, client_secret, deadline)
        if _read(pipe, deadline) != daemon_secret:
            raise PermissionError("the pipe is not this user's daemon")
        for part in parts:
            _write(pipe, part, deadline)
        reply = b""
        while reply[-1:] != b"\0":
            reply += _read(pipe, deadline)
        return reply
    finally:
        _winapi.CloseHandle(pipe)


def _connect(name: str, deadline: float) -> int:
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _ANONYMOUS
    while True:
        try:
            return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.002)


def _write(pipe: int, part: bytes, deadline: float) -> None:
    _finish(_winapi.WriteFile(pipe, part, overlapped=True)[0], deadline)


def _read(pipe: int, deadline: float) -> bytes:
    operation = _winapi.ReadFile(pipe, 65536, overlapped=True)[0]
    _finish(operation, deadline)
    return operation.getbuffer() or b""


def _finish(operation: "_winapi.Overlapped", deadline: float) -> None:
    left_ms = int((deadline - time.monotonic()) * 1000)
    if left_ms < 0 or _winapi.WaitForSingleObject(operation.event, left_ms):
        operation.cancel()
        raise TimeoutError
    operation.GetOverlappedResult(True)
