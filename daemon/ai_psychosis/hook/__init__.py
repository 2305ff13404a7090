"""What runs in a hook's process: hand its input to the daemon unparsed, and print the reply.

The forwarding is here and not in a module of its own, since each module costs every hook 0.3 ms.
"""

import _signal  # type: ignore[import-not-found]
import sys
import time

from ..link import HOOK, MAX_PAYLOAD_BYTES, ask

STDIN_WAIT_S = 3

if sys.platform == "win32":
    import os as _os

    def _variable(name: str) -> str:
        return _os.environ.get(name, "")

    def _give_up_in(seconds: int) -> None:
        pass

    _HOME = "USERPROFILE"
else:
    import posix as _os

    def _variable(name: str) -> str:
        return _os.environ.get(name.encode(), b"").decode("utf-8", "surrogateescape")

    def _give_up_in(seconds: int) -> None:
        _signal.signal(_signal.SIGALRM, lambda *_: _os._exit(0))
        _signal.alarm(seconds)

    _HOME = "HOME"


def main() -> None:
    """Run one hook, and end the process with status 0 whatever happens."""
    try:
        payload, fields = _read_payload(), _envelope()
        data_dir = _variable("CLAUDE_PLUGIN_DATA")
        reply = ask(data_dir, HOOK, fields, payload)
        if reply is None:
            from . import fallback

            fallback.run(data_dir, fields, b"".join(payload), _print)
        else:
            _print(reply)
    finally:
        # A traceback could quote the prompt, and an orderly exit takes a millisecond.
        _os._exit(0)


def _read_payload() -> list[bytes]:
    """Past the limit the rest is read and dropped: the client minds a closed pipe."""
    _give_up_in(STDIN_WAIT_S)
    parts, size = [], 0
    while part := _os.read(0, 1 << 16):
        if size < MAX_PAYLOAD_BYTES:
            parts.append(part[: MAX_PAYLOAD_BYTES - size])
            size += len(part)
    _give_up_in(0)
    return parts


def _envelope() -> list[str]:
    """The fields that `host.hooks.Envelope.of` reads."""
    now = time.time()
    entrypoint = _variable("CLAUDE_CODE_ENTRYPOINT")
    attended = _variable("CLAUDE_CODE_SESSION_ATTENDED")
    if attended not in ("0", "1"):  # undocumented, so it may go away
        attended = "0" if entrypoint.startswith("sdk-") else "1"
    return [
        _os.urandom(6).hex(),
        f"{now:.3f}",
        str(time.localtime(now).tm_gmtoff),
        attended,
        _variable("CLAUDE_CONFIG_DIR") or _variable(_HOME) + "/.claude",
        _variable("CLAUDE_PROJECT_DIR"),
        entrypoint,
    ]


def _print(output: bytes) -> None:
    while output:
        output = output[_os.write(1, output) :]
