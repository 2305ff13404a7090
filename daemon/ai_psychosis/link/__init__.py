"""How a hook or the CLI reaches the daemon.

Every hook runs this, so it imports only what the interpreter has already loaded or built in.

A request is two lengths of eight hex digits, a header of NUL-separated fields, and the payload.
A reply is a status byte, a body and a NUL. Old shims talk to new daemons for days after an
update, so fields may be added at the end but never moved.
"""

import sys
import time

if sys.platform == "win32":
    from .pipe import exchange
else:
    from .unix import exchange

__all__ = ["ask", "frame", "plugin_root", "version"]

HOOK, STATUS, STATUSLINE, STOP = "hook", "status", "statusline", "stop"
HANDLED, DECLINED = b"+", b"-"
PREFIX_BYTES = 16
MAX_HEADER_BYTES = 64 * 1024
MAX_PAYLOAD_BYTES = 32 * 1024 * 1024
REPLY_WAIT_S = 0.25
_SHARE_TO_BEGIN = 0.9  # of the wait; work begun later would be done but its reply missed

_PACKAGE = __file__[: -len("/link/__init__.py")]
_MANIFEST = "/.claude-plugin/plugin.json"


def plugin_root() -> str:
    """The folder with the plugin's files: inside the package in a wheel, else above it."""
    in_checkout = _PACKAGE[: -len("/ai_psychosis")].endswith("daemon")
    return _PACKAGE[: -len("/daemon/ai_psychosis")] if in_checkout else _PACKAGE + "/_plugin"


def version() -> str:
    with open(plugin_root() + _MANIFEST, "rb", buffering=0) as manifest:
        return manifest.read().partition(b'"version"')[2].split(b'"')[1].decode()


def frame(kind: str, fields: list[str], payload_bytes: int, wait_s: float) -> bytes:
    """All of a request but its payload."""
    # The monotonic clock is shared between processes, and does not jump.
    expiry = f"{time.monotonic() + wait_s * _SHARE_TO_BEGIN:.3f}"
    header = "\0".join([kind, version(), expiry, *fields]).encode("utf-8", "surrogatepass")
    return b"%08x%08x%s" % (len(header), payload_bytes, header)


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
    # A daemon that is killed while it writes leaves the closing NUL off.
    return reply[1:-1] if reply[:1] == HANDLED and reply[-1:] == b"\0" else None
