"""Play hook payloads, each with its own time, through the service."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ..base import text
from ..host import HOSTS, folders, hooks, named
from ..host.hooks import Envelope
from ..service import Service


class _When(Struct):
    at: Annotated[datetime, Meta(tz=True)]
    attended: bool = True
    entrypoint: str = ""
    host: str = ""


class BadLineError(ValueError):
    """A line is not a payload with a time. The message gives its number."""


def replay(
    lines: Iterable[bytes], data_dir: str, config_dir: str | None = None
) -> Iterator[dict[str, Any]]:
    """For each line, the alerts given and what the hook would have printed."""
    service = Service(data_dir, greets=False)
    config_dir = config_dir or folders.config_dir()
    if (config := service.configs.load(config_dir, "")).model:
        service.load_model(config.model_name)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            when = msgspec.json.decode(text.repaired_json(line), type=_When)
        except (ValueError, RecursionError) as error:
            raise BadLineError(f"line {number}: {error}") from None
        if when.host and not named(when.host):
            known = " or ".join(host.NAME for host in HOSTS)
            raise BadLineError(f"line {number}: `host` must be {known}")
        offset = when.at.utcoffset()
        envelope = Envelope(
            at=when.at.timestamp(),
            utc_offset_s=int(offset.total_seconds()) if offset else 0,
            attended=when.attended,
            entrypoint=when.entrypoint,
            config_dir=config_dir,
            host=when.host,
        )
        if not (payload := service.read(line, envelope)):
            raise BadLineError(f"line {number}: {hooks.flaw(line, when.host)}")
        result = service.handle(payload, envelope)
        yield {
            "alerts": [{"id": alert.id, "level": alert.level} for alert in result.alerts],
            "output": msgspec.json.decode(result.output) if result.output else None,
        }
