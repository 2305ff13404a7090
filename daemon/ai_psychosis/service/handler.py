"""One event's way through the service: read, judge, count, answer.

The model may still be reading when a hook has to answer. The hook then answers with the signals
found so far, and `settle` takes the finished reading the same way, as one more event.
"""

from typing import TYPE_CHECKING

from msgspec import Struct, structs

from .. import link
from ..config import Loader
from ..engine.events import Notice, Reply
from ..engine.state import Alert, Session
from ..engine.step import Outcome
from ..engine.wording import Message, passed_on
from ..host import events, hooks
from ..host.events import Heard
from ..host.hooks import Envelope, Payload
from ..signals import CRISIS
from ..store import log
from ..store.live import LOCK_WAIT_S, RUN_DIR, Store
from .answers import Answers
from .crisis import Crises
from .judging import Judge, Judged, Packs
from .pending import Pending, passed_limit
from .recording import Recorder

if TYPE_CHECKING:
    from ..detect import Detector, Scorer

Given = dict[str, str]  # what a hook's answer has covered: a prompt's alerts, or a reply's flags


class Result(Struct, frozen=True):
    """What the hook prints, and the alerts in it."""

    output: bytes = b""
    alerts: list[Alert] = []


class Service:
    """Handles the events of one data folder. `greets` is whether a first session is welcomed."""

    def __init__(
        self, data_dir: str, *, greets: bool = True, lock_wait_s: float = LOCK_WAIT_S
    ) -> None:
        self.store = Store(data_dir, lock_wait_s)
        self.configs = Loader(self.store.path(RUN_DIR))
        self.crises = Crises()
        self.answers = Answers()
        self._judge = Judge(lambda error: log.failure(data_dir, error))
        self._recorder = Recorder(self.store, self._judge, greets)

    @property
    def was_locked_out(self) -> bool:
        """Whether the last event or reading went uncounted because the lock was held."""
        return self._recorder.was_locked_out

    @property
    def was_counted_before(self) -> bool:
        """Whether another process had counted the last event, and so has its answer."""
        return self._recorder.was_counted_before

    def detector(self, packs: Packs = ()) -> "Detector":
        """The detector that events are judged by, given the config's `packs`."""
        return self._judge.detector(packs, self._judge.model)

    def use_model(self, scorer: "Scorer") -> None:
        """As `load_model`, with one that the caller has loaded."""
        self._judge.model = scorer

    def load_model(self, name: str = "english") -> str:
        """Have the local model read too, where the config allows. Returns "ready", or why not."""
        return self._judge.load_model(name)

    def passed_limit(self, name: str) -> None:
        """Count one of `LIMITS` for `status`."""
        passed_limit(self.store, name)

    def read(self, raw: bytes | bytearray, envelope: Envelope | None = None) -> Payload | None:
        """Decode a hook's input for `handle`. None if it is no payload of the envelope's client."""
        payload, too_deep = hooks.read(raw, envelope)
        if len(raw) >= link.MAX_PAYLOAD_BYTES:
            self.passed_limit("payload")
        elif too_deep:
            self.passed_limit("nesting")
        return payload

    def handle(self, payload: Payload | None, envelope: Envelope, expiry: float = 0) -> Result:
        """Raises nothing but ExpiredError. `expiry` is on the monotonic clock; 0 means never."""
        pending = self.hear(payload, envelope)
        return self.answer(pending, self.judge(pending), expiry) if pending else Result()

    def hear(self, payload: Payload | None, envelope: Envelope) -> Pending | None:
        """The first of the three steps of `handle`, which the daemon takes one by one."""
        if payload is None or not (heard := events.hear(payload, envelope, self._peek)):
            return None
        config = self.configs.load(envelope.config_dir, heard.project_dir)
        if heard.is_from_sdk and config.sdk_attended:
            heard = structs.replace(heard, event=structs.replace(heard.event, attended=True))
        if config.records and heard.event.attended:
            heard = self._judge.examine(heard)
        pending = Pending(heard, config)
        if isinstance(heard.event, Reply) and pending.has_words:
            return Pending(structs.replace(heard, opening=self._opening_words(heard)), config)
        return pending

    def judge(self, pending: Pending, model: "Scorer | None" = None) -> Judged:
        """The slow step. It never fails and changes nothing, so any thread may take it."""
        if not pending.has_words:
            return Judged(pending.heard.event)
        return self._judge.judge(pending.heard, pending.config, model)

    def answer(self, pending: Pending, judged: Judged, expiry: float = 0) -> Result:
        """Count the event and say what is due. Crisis goes out alone, even if counting fails."""
        heard = pending.heard
        if heard.command:
            from . import commands

            if isinstance(heard.event, Notice):  # it begins a turn, and no other hook says so
                self._recorder.record(pending, judged, expiry)
            outcome = Outcome(message=commands.answer(heard, pending.config, self.store))
        else:
            outcome = self._recorder.record(pending, judged, expiry)
        alerts = [Alert(CRISIS, judged.crisis)] if judged.crisis else outcome.alerts
        if of_crisis := self.crises.message(heard, judged.crisis):
            return Result(_output(heard, of_crisis), alerts)
        message = self.answers.take_owed(heard) + outcome.message
        output = _output(heard, message)
        self.answers.keep(heard, message, output)
        return Result(output, alerts)

    def count_late(self, pending: Pending, judged: Judged) -> None:
        """Count an event that was answered while the lock was held. It never fails."""
        if pending.config.records:
            self._recorder.record_late(pending, judged)

    def settle(self, pending: Pending, judged: Judged, given: Given) -> None:
        """Count the finished reading of an event that has been answered. It never fails."""
        if judged.crisis:
            self.crises.found_late(pending.heard, judged.crisis, given.get(CRISIS))
        if pending.config.records:
            self._recorder.record_reading(pending, judged, frozenset(given))

    def _opening_words(self, heard: Heard) -> str | None:
        """A Stop brings the last message, which is also the first only if no tool ran."""
        session = self._peek(heard.event.session_id)
        if not (session and (turn := session.turn_ending_at(heard.event.at)) and turn.ran_tool):
            return None
        return events.first_words(heard, turn.transcript_bytes)

    def _peek(self, session_id: str) -> Session | None:
        try:
            return self.store.peek_session(session_id)
        except OSError:
            return None


def _output(heard: Heard, message: Message) -> bytes:
    if heard.hides_lines:
        note = passed_on(message.for_assistant, message.to_pass_on)
        message = structs.replace(message, for_assistant=note)
    return hooks.output(heard.event_name, message)


def given_by(judged: Judged, result: Result) -> Given:
    """What a late reading of this event must not repeat."""
    if isinstance(judged.event, Reply):
        return dict.fromkeys(judged.event.flags, "")
    return {alert.id: alert.level for alert in result.alerts}
