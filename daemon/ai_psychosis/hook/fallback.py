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
    from msgspec import structs

    from .. import link
    from ..host.hooks import END, Envelope
    from ..server import lifecycle
    from ..service import Service
    from ..service.handler import given_by
    from ..service.pending import DROPPED

    service = Service(os.path.abspath(data_dir))
    payload = service.read(raw, envelope := Envelope.of(fields))
    if not (payload and (pending := service.hear(payload, envelope))):
        return
    if payload.command:  # a report is of all the history
        from ..importer import joining

        joining.join_others(service.store.folder, pending.config.settings)
    is_for_model = (
        pending.has_words and pending.config.model and _is_installed(pending.config.model_name)
    )
    judged = service.judge(pending)
    result = service.answer(pending, structs.replace(judged, is_whole=not is_for_model))
    output = result.output
    # Crisis must not wait, and nothing is said at a session's end.
    may_wait = not (judged.crisis or payload.hook_event_name == END)
    if may_wait and (service.was_counted_before or service.was_locked_out):  # by a slow daemon?
        output = link.ask(data_dir, link.AGAIN, [envelope.event_id], []) or output
    send(output)
    if payload.command:  # no daemon takes those
        return
    service.store.prepare()
    service.store.tally("fallbacks").add()
    has_daemon = lifecycle.spawn(service.store) or lifecycle.has_daemon(service.store)
    if service.was_locked_out or (is_for_model and has_daemon):
        from ..server import courier

        errands = [courier.COUNT] * service.was_locked_out + [courier.READ] * is_for_model
        courier.send(service.store, errands, fields, given_by(judged, result), raw)
    elif is_for_model:  # daemons keep failing to start, so the word rules' signals are all there is
        service.passed_limit(DROPPED)
        service.settle(pending, judged, given_by(judged, result))


def _is_installed(name: str) -> bool:
    from ..store import model

    return bool(model.folders(model.in_use(name)))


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
    # The shell grammar imports this for its highlighting rules alone, and it costs 20 ms.
    sys.modules["importlib.resources"] = hollow = type(sys)("importlib.resources")
    vars(hollow).update(files=None)
    try:
        import msgspec
    except ImportError:
        import site

        del sys.modules["msgspec.inspect"], sys.modules["msgspec._json_schema"]
        sys.path.pop()
        site.main()
        site.addsitedir(site.getusersitepackages())
        import msgspec  # noqa: F401
