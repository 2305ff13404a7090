"""The wire between the daemon and its clients: both ends of the framing, and the asking.

Every hook runs this, so it imports only what the interpreter has already loaded or built in.

A request is two lengths of eight hex digits, a header of NUL-separated fields, and the payload.
A reply is a status byte, a body and a NUL. Old shims talk to new daemons for days after an
update, so fields may be added at the end but never moved.
"""

import sys
import time

from ..host import MANIFEST

if sys.platform == "win32":
    from .pipe import exchange
else:
    from .unix import exchange

__all__ = ["ask", "frame", "plugin_root", "version"]

HOOK, STATUS, STATUSLINE, STOP = "hook", "status", "statusline", "stop"
READ = "read"  # a hook's input once more, for the model: the hook has answered without it
AGAIN = "again"  # the answer to an event that the daemon counted after its hook had given up
HANDLED, DECLINED, END = b"+", b"-", b"\0"
PREFIX_BYTES = 16
MAX_HEADER_BYTES = 64 * 1024
MAX_PAYLOAD_BYTES = 32 * 1024 * 1024
REPLY_WAIT_S = 0.25
_SHARE_TO_BEGIN = 0.9  # of the wait; work begun later would be done but its reply missed

_PACKAGE = __file__[: -len("/link/__init__.py")]


def plugin_root() -> str:
    """The folder with the plugin's files: inside the package in a wheel, else above it."""
    in_checkout = _PACKAGE[: -len("/ai_psychosis")].endswith("daemon")
    return _PACKAGE[: -len("/daemon/ai_psychosis")] if in_checkout else _PACKAGE + "/_plugin"


def version() -> str:
    """This copy's version, from the manifest that the client reads it from."""
    with open(f"{plugin_root()}/{MANIFEST}", "rb", buffering=0) as manifest:
        return manifest.read().partition(b'"version"')[2].split(b'"')[1].decode()


def frame(kind: str, fields: list[str], payload_bytes: int, wait_s: float) -> bytes:
    """All of a request but its payload."""
    # The monotonic clock is shared between processes, and does not jump.
    expiry = f"{time.monotonic() + wait_s * _SHARE_TO_BEGIN:.3f}"
    header = "\0".join([kind, version(), expiry, *fields]).encode("utf-8", "surrogatepass")
    return b"%08x%08x%s" % (len(header), payload_bytes, header)


def unframe(received: bytearray) -> tuple[str, str, float, list[str]] | None:
    """A request's kind, version, expiry and fields, or None until all of it has come.

    The payload is left in `received`, as it may be too large to copy. Raises ValueError for what
    is no request.
    """
    if len(received) < PREFIX_BYTES:
        return None
    header_bytes, payload_bytes = int(received[:8], 16), int(received[8:PREFIX_BYTES], 16)
    if header_bytes > MAX_HEADER_BYTES or payload_bytes > MAX_PAYLOAD_BYTES:
        raise ValueError("too large")
    header_end = PREFIX_BYTES + header_bytes
    if len(received) < header_end + payload_bytes:
        return None
    header = received[PREFIX_BYTES:header_end].decode("utf-8", "surrogatepass")
    kind, its_version, expiry, *fields = header.split("\0")
    del received[:header_end]
    return kind, its_version, float(expiry), fields


def frame_reply(body: bytes | None) -> bytes:
    """None declines the request."""
    return DECLINED + END if body is None else HANDLED + body + END


def unframe_reply(reply: bytes) -> bytes | None:
    """None if it declines, or lacks its end because the daemon was killed while it wrote."""
    return reply[1:-1] if reply.startswith(HANDLED) and reply.endswith(END) else None


def ask(
    data_dir: str,
    kind: str,
    fields: list[str],
    payload: list[bytes],
    wait_s: float = REPLY_WAIT_S,
) -> bytes | None:
    """The daemon's answer; None if there is no daemon, or it is silent, or it declines."""
    try:
        head = frame(kind, fields, sum(map(len, payload)), wait_s)
        parts = [head + b"".join(payload[:1]), *payload[1:]]
        reply = exchange(data_dir, parts, time.monotonic() + wait_s)
    except OSError:
        return None
    return unframe_reply(reply)
