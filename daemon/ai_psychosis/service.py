"""Handle one event. The daemon, the fallback, replay and import all come through here."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from . import counting, link, log, notices
from .config import Config, Loader
from .engine import step
from .engine.alerts import CRISIS, Alert
from .engine.events import Event, Start
from .engine.settings import EXPLICIT, Settings
from .engine.state import Person
from .engine.wording import CRISIS_MESSAGE, Message
from .host import events, hooks
from .host.hooks import Envelope, Payload
from .store import records
from .store.live import RUN_DIR, Store
from .store.records import Record

if TYPE_CHECKING:
    from .detect import Analysis, Detector

LIMITS = ("payload", "text", "nesting", "config", "connections")
EVENT_IDS_REMEMBERED = 128


class Result(Struct, frozen=True):
    output: bytes = b""
    alerts: list[Alert] = []


class ExpiredError(Exception):
    """The shim has stopped waiting, and has handled the event itself."""


class Service:
    def __init__(self, data_dir: str, *, greets: bool = True) -> None:
        self.store = Store(data_dir)
        self.configs = Loader(self.store.path(RUN_DIR))
        self._greets = greets
        self._trouble = notices.Trouble(data_dir)
        self._detector: tuple[object, Detector] | None = None

    def detector(self, packs: tuple[tuple[str, str], ...] = ()) -> "Detector":
        """Loaded on first use: a tool call needs none."""
        if not self._detector or self._detector[0] != packs:
            from .detect import Detector

            self._detector = packs, Detector(packs)
        return self._detector[1]

    def read(self, raw: bytes | bytearray) -> Payload | None:
        payload, too_deep = hooks.read(raw)
        if len(raw) >= link.MAX_PAYLOAD_BYTES:
            self.passed_limit("payload")
        elif too_deep:
            self.passed_limit("nesting")
        return payload

    def passed_limit(self, name: str) -> None:
        try:
            self.store.prepare()
        except OSError:
            return
        self.store.tally(f"limit-{name}").add()

    def handle(self, payload: Payload | None, envelope: Envelope, expiry: float = 0) -> Result:
        """Raises nothing but ExpiredError. `expiry` is on the monotonic clock; 0 means never."""
        if payload is None or not (payload.is_known or payload.command):
            return Result()
        result, in_crisis = Result(), False
        try:
            config = self.configs.load(
                envelope.config_dir, envelope.project_dir or payload.cwd or ""
            )
            if payload.command:
                from . import commands

                message = commands.answer(payload, envelope, config, self.store)
                return Result(hooks.output(payload.hook_event_name, message))
            # Analysis is the slow part, so it is done before the lock is taken.
            analysis = self._analyse(payload, envelope, config)
            in_crisis = config.crisis and analysis is not None and CRISIS in analysis.flags
            result = self._record(payload, envelope, config, analysis, in_crisis, expiry)
            self._trouble.over()
        except Exception as error:
            if _has_passed(expiry):  # what would be said now would reach no one
                raise ExpiredError from None
            log.failure(self.store.folder, error)
            if isinstance(error, OSError):
                can_tell = _may_tell(payload, envelope, in_crisis)
                told = Message(for_person=self._trouble.met(error, can_tell))
                result = Result(hooks.output(payload.hook_event_name, told))
        if in_crisis:
            return Result(hooks.output(hooks.PROMPT, CRISIS_MESSAGE), [Alert(CRISIS, EXPLICIT)])
        return result

    def _analyse(self, payload: Payload, envelope: Envelope, config: Config) -> "Analysis | None":
        if any(source.too_large for source in config.sources):
            self.passed_limit("config")
        if not envelope.attended:
            return None
        if payload.hook_event_name == hooks.STOP and config.records:
            return self.detector(config.packs).reply(self._opening_words(payload, envelope))
        is_prompt = payload.hook_event_name == hooks.PROMPT and hooks.is_typed(payload.prompt or "")
        if not is_prompt or not (config.records or config.crisis):
            return None
        analysis = self.detector(config.packs).prompt(payload.prompt or "")
        if analysis.truncated:
            self.passed_limit("text")
        return analysis

    def _opening_words(self, payload: Payload, envelope: Envelope) -> str:
        session = self.store.peek_session(events.stamp_of(payload, envelope)["session_id"])
        if not (session and session.turn and session.turn.ran_tool):
            return payload.last_assistant_message or ""
        from .host import transcript

        return transcript.first_words(payload.transcript_path or "", session.turn.transcript_bytes)

    def _record(
        self,
        payload: Payload,
        envelope: Envelope,
        config: Config,
        analysis: "Analysis | None",
        in_crisis: bool,
        expiry: float,
    ) -> Result:
        may_tell = _may_tell(payload, envelope, in_crisis)
        problems = config.problems
        if may_tell and config.packs:
            problems = problems + self.detector(config.packs).problems
        if not config.records and not (may_tell and problems):
            return Result()
        event = events.from_hook(payload, events.stamp_of(payload, envelope), analysis, in_crisis)
        with self.store as store:
            shared = store.shared
            if _has_passed(expiry):
                raise ExpiredError
            if envelope.event_id:
                if envelope.event_id in shared.recent_event_ids:
                    return Result()
                shared.recent_event_ids.append(envelope.event_id)
                del shared.recent_event_ids[:-EVENT_IDS_REMEMBERED]
            counted = counting.Counted(step.Outcome())
            if config.records:
                counted = counting.count(store, event, config.settings)
            outcome = counted.outcome
            told = [outcome.message.for_person]
            if may_tell and config.records and self._greets and isinstance(event, Start):
                told.append(notices.welcome(shared, store.folder))
            if may_tell:
                told.append(notices.config_problems(shared, event.session_id, problems))
            store.commit(counted.lines, counted.sessions)
        message = Message(outcome.message.for_claude, "\n".join(filter(None, told)))
        return Result(hooks.output(payload.hook_event_name, message), outcome.alerts)


def recount(past: Iterable[Event], settings: Settings) -> list[Record]:
    """The records of one past session, counted apart from the live state and with no alerts."""
    person, session = Person(), None
    lines: list[Record] = []
    for event in past:
        outcome = step.step(person, session, event, settings)
        session, outcome.alerts = outcome.session, []
        lines += counting.lines_of(event, outcome, settings)
    if session:
        lines.append(records.end_record(session))
    if person.sitting:
        lines.append(records.sitting_record(person.sitting))
    return lines


def _may_tell(payload: Payload, envelope: Envelope, in_crisis: bool) -> bool:
    """Whether a notice about the plugin itself may go out with this event."""
    return payload.reaches_person and envelope.attended and not in_crisis


def _has_passed(expiry: float) -> bool:
    return bool(expiry) and time.monotonic() > expiry
