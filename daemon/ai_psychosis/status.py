"""What `status` and `statusline` say."""

import time

from msgspec import Struct

from .engine import step
from .engine.wording import span
from .service import LIMITS, Service
from .store import records


class DaemonFacts(Struct, frozen=True, kw_only=True):
    pid: int | None = None
    version: str | None = None
    address: str | None = None
    uptime_s: int | None = None
    events: int = 0
    latency_ms: dict[str, float] = {}


def snapshot(service: Service, config_dir: str, project_dir: str) -> dict[str, object]:
    """All that the data folder says about now. It is the same with or without a daemon."""
    store, now = service.store, time.time()
    shared = store.peek()
    config = service.configs.load(config_dir, project_dir)
    sitting = shared.person.sitting_at(now, config.settings.break_s)
    snoozed_until = shared.person.snoozed_until
    return {
        "data_dir": store.folder,
        "recording": config.records,
        "live_sessions": sum(not step.is_abandoned(each, now) for each in store.live_sessions()),
        "sitting": sitting and {"minutes": int(sitting.minutes), "prompts": sitting.prompts},
        "snoozed_until": records.utc(snoozed_until) if snoozed_until > now else None,
        "recent_alerts": shared.recent_alerts,
        "fallbacks": store.tally("fallbacks").count(),
        "limits_passed": {name: store.tally(f"limit-{name}").count() for name in LIMITS},
    }


def segment(service: Service, config_dir: str, project_dir: str) -> str:
    config, now = service.configs.load(config_dir, project_dir), time.time()
    if not config.records:
        return "not recording"
    person = service.store.peek().person
    sitting = person.sitting_at(now, config.settings.break_s)
    snoozed = ", snoozed" if person.snoozed_until > now else ""
    return f"sitting {span(sitting.minutes if sitting else 0)}{snoozed}"
