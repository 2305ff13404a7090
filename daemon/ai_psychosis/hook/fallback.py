"""No daemon answered: handle the event in the hook's own process, then start a daemon."""

import gc
import os
import sys
from collections.abc import Callable

MISSING_PACKAGES = (
    b'{"systemMessage": "Interaction Awareness is not recording: its Python lacks a package that '
    b'it needs. Install the plugin again with `ai-psychosisd install`, or `make install`."}\n'
)


def run(data_dir: str, fields: list[str], raw: bytes, send: Callable[[bytes], None]) -> None:
    """`fields` are the envelope's, and `send` prints the hook's output."""
    gc.disable()  # the process is over in milliseconds
    try:
        _find_packages()
    except ImportError:
        send(MISSING_PACKAGES if b'"SessionStart"' in raw[:4096] else b"")
        return
    from ..host.hooks import Envelope
    from ..server import lifecycle
    from ..service import Service

    service = Service(os.path.abspath(data_dir))
    payload = service.read(raw)
    send(service.handle(payload, Envelope.of(fields)).output)
    if payload and payload.is_known:
        service.store.prepare()
        service.store.tally("fallbacks").add()
        lifecycle.spawn(service.store)


def _find_packages() -> None:
    """Under `python -S` no site-packages is on the path, and `site` is slow to work it out."""
    prefix = os.path.dirname(os.path.dirname(sys.executable))  # unresolved: a venv's is a link
    library = "Lib" if sys.platform == "win32" else "lib/python{}.{}".format(*sys.version_info)
    sys.path.append(os.path.join(prefix, library, "site-packages"))
    # msgspec tries this import and does without it; where it is installed it costs 8 ms.
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]
    # It also loads its schema tools, which a hook never calls. Hollow ones save 3 ms.
    for name in ("msgspec.inspect", "msgspec._json_schema"):
        sys.modules[name] = hollow = type(sys)(name)
        vars(hollow).update(schema=None, schema_components=None)
    try:
        import msgspec
    except ImportError:
        import site

        del sys.modules["msgspec.inspect"], sys.modules["msgspec._json_schema"]
        sys.path.pop()
        site.main()
        site.addsitedir(site.getusersitepackages())
        import msgspec  # noqa: F401
