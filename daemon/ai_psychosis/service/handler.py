"""One event's way through the service: read, judge, count, answer."""

import time
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from .. import link
from ..config import Config, Loader
from ..engine import step
from ..engine.alerts import Alert
from ..engine.events import Event, Prompt, Reply, Start
from ..engine.settings import EXPLICIT
from ..engine.wording import CRISIS_MESSAGE, Message
from ..host import events, hooks
from ..host.events import Heard
from ..host.hooks import Envelope, Payload
from ..signals import CRISIS
from ..store import log
from ..store.live import RUN_DIR, Store
from . import counting, notices
from .judging import Judge, Judged, Packs

if TYPE_CHECKING:
    from ..detect import Detector

LIMITS = ("payload", "text", "nesting", "config", "connections")


class Result(Struct, frozen=True):
    """What the hook prints, and the alerts in it."""

    output: bytes = b""
    alerts: list[Alert] = []


class _Answer(Struct, frozen=True):
    message: Message = Message()
    alerts: list[Alert] = []


class ExpiredError(Exception):
    """The shim has stopped waiting, and has handled the event itself."""


class Service:
    """Handles the events of one data folder. `greets` is whether a first session is welcomed."""

    def __init__(self, data_dir: str, *, greets: bool = True) -> None:
        self.store = Store(data_dir)
        self.configs = Loader(self.store.path(RUN_DIR))
        self._greets = greets
        self._trouble = notices.Trouble(data_dir)
        self._judge = Judge(lambda error: log.failure(data_dir, error))

    def detector(self, packs: Packs = ()) -> "Detector":
        """The detector that events are judged by, given the config's `packs`."""
        return self._judge.detector(packs)

    def read(self, raw: bytes | bytearray) -> Payload | None:
        """Decode a hook's input for `handle`. None if it is no payload."""
        payload, too_deep = hooks.read(raw)
        if len(raw) >= link.MAX_PAYLOAD_BYTES:
            self.passed_limit("payload")
        elif too_deep:
            self.passed_limit("nesting")
        return payload

    def passed_limit(self, name: str) -> None:
        """Count one of `LIMITS` for `status`."""
        try:
            self.store.prepare()
        except OSError:
            return
        self.store.tally(f"limit-{name}").add()

    def handle(self, payload: Payload | None, envelope: Envelope, expiry: float = 0) -> Result:
        """Raises nothing but ExpiredError. `expiry` is on the monotonic clock; 0 means never."""
        if payload is None or not (heard := events.hear(payload, envelope)):
            return Result()
        answer = self._answer(heard, envelope, expiry)
        return Result(hooks.output(payload.hook_event_name, answer.message), answer.alerts)

    def _answer(self, heard: Heard, envelope: Envelope, expiry: float) -> _Answer:
        answer, judged = _Answer(), Judged(heard.event)
        try:
            config = self.configs.load(envelope.config_dir, heard.project_dir)
            if heard.command:
                from . import commands

                return _Answer(commands.answer(heard, config, self.store))
            # Judging is the slow part, so it is done before the lock is taken.
            judged = self._judged(heard, config)
            may_tell = heard.reaches_person and not judged.in_crisis
            answer = self._count(judged.event, config, may_tell, envelope.event_id, expiry)
            self._trouble.over()
        except Exception as error:
            if _has_passed(expiry):  # what would be said now would reach no one
                raise ExpiredError from None
            log.failure(self.store.folder, error)
            if isinstance(error, OSError):
                may_tell = heard.reaches_person and not judged.in_crisis
                answer = _Answer(Message(for_person=self._trouble.met(error, may_tell)))
        return _Answer(CRISIS_MESSAGE, [Alert(CRISIS, EXPLICIT)]) if judged.in_crisis else answer

    def _judged(self, heard: Heard, config: Config) -> Judged:
        if any(source.too_large for source in config.sources):
            self.passed_limit("config")
        if not (config.records or (config.crisis and isinstance(heard.event, Prompt))):
            return Judged(heard.event)
        if isinstance(heard.event, Reply):
            heard = structs.replace(heard, words=self._opening_words(heard))
        judged = self._judge.judge(heard, config)
        if judged.truncated:
            self.passed_limit("text")
        return judged

    def _opening_words(self, heard: Heard) -> str:
        """A Stop brings the last message, which is also the first only if no tool ran."""
        session = self.store.peek_session(heard.event.session_id)
        if not (session and session.turn and session.turn.ran_tool):
            return heard.words
        from ..host import transcript

        return transcript.first_words(heard.transcript_path, session.turn.transcript_bytes)

    def _count(
        self, event: Event, config: Config, may_tell: bool, event_id: str, expiry: float
    ) -> _Answer:
        """`may_tell` is whether a notice about the plugin itself may go out with this event."""
        problems = config.problems if may_tell else []
        if may_tell and config.packs:
            problems = problems + self.detector(config.packs).problems
        if not config.records and not problems:
            return _Answer()
        with self.store as store:
            if _has_passed(expiry):
                raise ExpiredError
            if not store.shared.take_event_id(event_id):
                return _Answer()
            counted = counting.Counted(step.Outcome())
            if config.records:
                counted = counting.count(store, event, config.settings)
            outcome = counted.outcome
            told = [outcome.message.for_person]
            if may_tell and config.records and self._greets and isinstance(event, Start):
                told.append(notices.welcome(store.shared, store.folder))
            told.append(notices.config_problems(store.shared, event.session_id, problems))
            store.commit(counted.lines, counted.sessions)
        message = Message(outcome.message.for_claude, "\n".join(filter(None, told)))
        return _Answer(message, outcome.alerts)


def _has_passed(expiry: float) -> bool:
    return bool(expiry) and time.monotonic() > expiry
