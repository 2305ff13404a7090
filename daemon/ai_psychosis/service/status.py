"""What `status` and `statusline` say."""

import time
from datetime import datetime

from msgspec import Struct

from ..engine import claim_wording, step
from ..engine.discretion import Discretion
from ..engine.wording import span
from ..store import records
from .handler import Service
from .pending import DROPPED, LATE, LIMITS


class DaemonFacts(Struct, frozen=True, kw_only=True):
    pid: int | None = None
    version: str | None = None
    address: str | None = None
    uptime_s: int | None = None
    events: int = 0
    latency_ms: dict[str, float] = {}
    model_loaded: bool = False
    readings_queued: int = 0


class Snapshot(Struct, frozen=True, kw_only=True):
    """What the data folder says about now. It is the same with or without a daemon."""

    data_dir: str
    recording: bool
    live_sessions: int
    sitting: dict[str, int] | None
    snoozed_until: datetime | None
    recent_alerts: list[records.AlertRecord]
    fallbacks: int
    limits_passed: dict[str, int]
    readings: dict[str, int]  # how many of the model's were "late", and how many "dropped"
    model: str  # "ready", or why it is not used
    model_name: str


def snapshot(service: Service, config_dir: str, project_dir: str) -> Snapshot:
    from ..store import model  # not for the status line, which must be quick

    store, now = service.store, time.time()
    shared = store.peek()
    config = service.configs.load(config_dir, project_dir)
    sitting = shared.person.sitting_at(now, config.settings.break_s)
    person, discretion = shared.person, Discretion(config.settings.discreet)
    in_use = model.in_use(config.model_name)
    passed = {name: store.tally(f"limit-{name}").count() for name in LIMITS}
    return Snapshot(
        data_dir=store.folder,
        recording=config.records,
        live_sessions=sum(not step.is_abandoned(each, now) for each in store.live_sessions()),
        sitting={"minutes": int(sitting.minutes), "prompts": sitting.prompts} if sitting else None,
        snoozed_until=records.utc(person.snoozed_until) if person.is_snoozed(now) else None,
        recent_alerts=[each for each in shared.recent_alerts if discretion.shows_alert(each.id)],
        fallbacks=store.tally("fallbacks").count(),
        limits_passed=passed,
        readings={"late": passed[LATE], "dropped": passed[DROPPED]},
        model=model.state(in_use) if config.model else model.DECLINED,
        model_name=in_use.name,
    )


def segment(service: Service, config_dir: str, project_dir: str, session_id: str = "") -> str:
    """Without `session_id`, the tests are those of the session that was active last."""
    config, now = service.configs.load(config_dir, project_dir), time.time()
    if not config.records:
        return "not recording"
    person = service.store.peek().person
    sitting = person.sitting_at(now, config.settings.break_s)
    snoozed = ", snoozed" if person.is_snoozed(now) else ""
    sessions = (
        [service.store.peek_session(session_id)] if session_id else service.store.live_sessions()
    )
    live = [
        each for each in sessions if each and each.attended and not step.is_abandoned(each, now)
    ]
    tests = claim_wording.for_status_line(max(live, key=lambda e: e.last).ledger) if live else ""
    return f"sitting {span(sitting.minutes if sitting else 0)}{snoozed}" + (tests and f" | {tests}")
