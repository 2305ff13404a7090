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
from ..engine.wording import CRISIS_MESSAGE, Message, passed_on
from ..host import events, hooks
from ..host.events import Heard
from ..host.hooks import Envelope, Payload
from ..signals import CRISIS
from ..store import log, redo
from ..store.live import RUN_DIR, Store
from . import counting, notices
from .judging import Judge, Judged, Packs

if TYPE_CHECKING:
    from ..detect import Detector, Scorer

LIMITS = ("payload", "text", "nesting", "config", "connections", "model")


class Result(Struct, frozen=True):
    """What the hook prints, and the alerts in it."""

    output: bytes = b""
    alerts: list[Alert] = []


class Pending(Struct, frozen=True):
    """An event that has been read, and the config that it falls under."""

    heard: Heard
    config: Config
    event_name: str
    event_id: str

    @property
    def has_words(self) -> bool:
        """Whether there is a prompt or a reply that anything would come of judging."""
        event = self.heard.event
        counts = self.config.records and event.attended
        if isinstance(event, Prompt):
            return counts or self.config.crisis
        return counts and isinstance(event, Reply)


class _Answer(Struct, frozen=True):
    message: Message = Message()
    alerts: list[Alert] = []
    to_pass_on: str = ""  # the person's lines, as Claude may be given them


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

    def use_model(self, scorer: "Scorer") -> None:
        """As `load_model`, with one that the caller has loaded."""
        self._judge.model = scorer

    def load_model(self) -> str:
        """Have the local model read too, where the config allows. Returns "ready", or why not."""
        return self._judge.load_model()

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
        pending = self.hear(payload, envelope)
        return self.answer(pending, self.judge(pending), expiry) if pending else Result()

    def hear(self, payload: Payload | None, envelope: Envelope) -> Pending | None:
        """The first of the three steps of `handle`, which the daemon takes one by one."""
        if payload is None or not (heard := events.hear(payload, envelope)):
            return None
        config = self.configs.load(envelope.config_dir, heard.project_dir)
        if heard.is_from_sdk and config.sdk_attended:
            heard = structs.replace(heard, event=structs.replace(heard.event, attended=True))
        return Pending(heard, config, payload.hook_event_name, envelope.event_id)

    def judge(self, pending: Pending) -> Judged:
        """The slow step. It never fails and changes nothing, so any thread may take it."""
        heard = pending.heard
        if not pending.has_words:
            return Judged(heard.event)
        if isinstance(heard.event, Reply):
            heard = structs.replace(heard, opening=self._opening_words(heard))
        return self._judge.judge(heard, pending.config)

    def answer(self, pending: Pending, judged: Judged, expiry: float = 0) -> Result:
        """Count the event and say what is due. Crisis goes out even if counting fails."""
        answer = self._answer(pending, judged, expiry)
        if judged.crisis:  # its note already has Claude give the helpline, if the words were meant
            line = CRISIS_MESSAGE.for_person if judged.crisis == EXPLICIT else ""
            answer = _Answer(
                Message(CRISIS_MESSAGE.for_claude, line), [Alert(CRISIS, judged.crisis)]
            )
        message = answer.message
        if pending.heard.hides_lines:
            message = Message(passed_on(message.for_claude, answer.to_pass_on), message.for_person)
        return Result(hooks.output(pending.event_name, message), answer.alerts)

    def _answer(self, pending: Pending, judged: Judged, expiry: float) -> _Answer:
        heard, config = pending.heard, pending.config
        may_tell = heard.takes_notices and heard.event.attended and not judged.crisis
        try:
            if heard.command:
                from . import commands

                return _Answer(commands.answer(heard, config, self.store))
            if judged.truncated:
                self.passed_limit("text")
            if any(source.too_large for source in config.sources):
                self.passed_limit("config")
            return self._count(judged.event, config, may_tell, pending.event_id, expiry)
        except Exception as error:
            if _has_passed(expiry):  # what would be said now would reach no one
                raise ExpiredError from None
            log.failure(self.store.folder, error)
            told = self._trouble.met(error, may_tell) if isinstance(error, OSError) else ""
            return _Answer(Message(for_person=told), to_pass_on=told)

    def _opening_words(self, heard: Heard) -> str | None:
        """A Stop brings the last message, which is also the first only if no tool ran."""
        try:
            session = self.store.peek_session(heard.event.session_id)
        except OSError:
            session = None
        if not (session and session.turn and session.turn.ran_tool):
            return None
        from ..host import transcript

        return transcript.first_words(heard.transcript_path, session.turn.transcript_bytes)

    def _count(
        self, event: Event, config: Config, may_tell: bool, event_id: str, expiry: float
    ) -> _Answer:
        """`may_tell` is whether a notice about the plugin itself may go out with this event."""
        problems = config.problems if may_tell else []
        if may_tell and config.packs:
            problems = problems + self.detector(config.packs).problems
        overruled = may_tell and config.overruled and not self.store.peek().told_of_opt_out
        if not (config.records or problems or overruled):
            return _Answer()
        with self.store as store:
            if _has_passed(expiry):
                raise ExpiredError
            shared = store.shared
            if not shared.take_event_id(event_id):
                return _Answer()
            counted = counting.Counted(step.Outcome())
            if config.records:
                counted = counting.count(store, event, config.settings)
            outcome = counted.outcome
            greets = may_tell and config.records and self._greets and isinstance(event, Start)
            told = [
                notices.welcome(shared, store.folder) if greets else "",
                outcome.message.for_person,
            ]
            if overruled:
                told.append(notices.opt_out_holds(shared, config.overruled))
            of_config = notices.config_problems(shared, event.session_id, problems)
            self._commit(counted)
        message = Message(outcome.message.for_claude, _lines(*told, of_config))
        # A problem quotes the file, and no text of a project's may reach Claude.
        to_pass_on = _lines(outcome.shown_at_stop, *told, of_config and notices.SEE_DOCTOR)
        return _Answer(message, outcome.alerts, to_pass_on)

    def _commit(self, counted: counting.Counted) -> None:
        try:
            self.store.commit(counted.lines, counted.sessions, counted.baseline)
        except redo.UnfinishedError as error:
            # The next event finishes it. Its alerts are as good as noted, so they must go out.
            log.failure(self.store.folder, error)
            self._trouble.met(error, can_tell=False)
        else:
            self._trouble.over()


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _has_passed(expiry: float) -> bool:
    return bool(expiry) and time.monotonic() > expiry
