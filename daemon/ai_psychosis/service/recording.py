"""Count a live event under the data folder's lock, with the notices that go out beside it."""

import time

from msgspec import structs

from ..config.options import MULTILINGUAL
from ..engine.events import Prompt
from ..engine.step import Outcome
from ..engine.wording import Message
from ..store.live import LockStuckError, Store
from . import counting, notices
from .judging import Judge, Judged
from .pending import ExpiredError, Pending, passed_limit


class Recorder:
    """A failure to record is logged, and in the end told. Only ExpiredError is raised."""

    def __init__(self, store: Store, judge: Judge, greets: bool) -> None:
        self._store = store
        self._judge = judge
        self._greets = greets
        self._trouble = notices.Trouble(store.folder)
        self.was_locked_out = False  # at the last attempt, which is then worth another
        self.was_counted_before = False  # by another process, so the last attempt did nothing
        # Notices by session. On disk they count as given, or their delay would mark a crisis.
        self._postponed: dict[str, Message] = {}

    def record(self, pending: Pending, judged: Judged, expiry: float) -> Outcome:
        heard, config = pending.heard, pending.config
        may_tell = heard.takes_notices and heard.event.attended
        if judged.truncated:
            passed_limit(self._store, "text")
        if any(source.too_large for source in config.sources):
            passed_limit(self._store, "config")
        self.was_locked_out = self.was_counted_before = False
        try:
            return self._record(pending, judged, expiry, may_tell)
        except Exception as error:
            self.was_locked_out = isinstance(error, LockStuckError)
            if _has_passed(expiry):  # what would be said now would reach no one
                raise ExpiredError from None
            told = self._trouble.met(error, may_tell and not judged.crisis)
            return Outcome(message=Message("", told, told))

    def record_late(self, pending: Pending, judged: Judged) -> None:
        """Count an event whose hook has given up on the lock. The next hook brings its alerts."""
        heard, settings = pending.heard, pending.config.settings
        event, awaits = judged.event, None if judged.is_whole else heard.event_id
        if awaits is not None and isinstance(heard.event, Prompt):
            event = structs.replace(heard.event, is_read=False)
        try:
            with self._store as store:
                if store.shared.take_event_id(heard.event_id):
                    counting.count(store, event, settings, self._trouble, awaits, is_late=True)
        except Exception as error:
            self._trouble.met(error, can_tell=False)

    def record_reading(self, pending: Pending, judged: Judged, given: frozenset[str]) -> None:
        """Count the signals of an event that was recorded before its reading was finished."""
        self.was_locked_out = False
        try:
            with self._store as store:
                if store.shared.take_reading(pending.heard.event_id):
                    reading = judged.as_reading(given)
                    counting.count(store, reading, pending.config.settings, self._trouble)
        except Exception as error:
            self.was_locked_out = isinstance(error, LockStuckError)
            self._trouble.met(error, can_tell=False)

    def _record(self, pending: Pending, judged: Judged, expiry: float, may_tell: bool) -> Outcome:
        heard, config = pending.heard, pending.config
        problems = config.problems if may_tell else []
        if may_tell and config.packs:
            problems = problems + self._judge.detector(config.packs).problems
        overruled = may_tell and config.overruled and not self._store.peek().told_of_opt_out
        if not (config.records or problems or overruled):
            return Outcome()
        with self._store as store:
            if _has_passed(expiry):
                raise ExpiredError
            if not store.shared.take_event_id(heard.event_id):
                self.was_counted_before = True
                return Outcome()
            notice = (
                self._postponed.pop(heard.event.session_id, Message()) if may_tell else Message()
            )
            if may_tell:
                notice += notices.due(store, heard.event, config, problems, self._greets)
            if config.records:
                outcome = self._count(pending, judged)
                notice += self._offer(pending, judged, outcome)
            else:
                store.commit()
                outcome = Outcome()
        if judged.crisis and notice.for_person:  # that goes out alone
            self._postponed[heard.event.session_id] = notice
        outcome.message = notice + outcome.message
        return outcome

    def _offer(self, pending: Pending, judged: Judged, outcome: Outcome) -> Message:
        config, is_prompt = pending.config, isinstance(judged.event, Prompt)
        has_english = config.model and config.model_name != MULTILINGUAL
        if not (is_prompt and outcome.has_counted_words and has_english and self._greets):
            return Message()
        from . import offer  # it brings in the detectors, which a tool call does without

        line = offer.after_prompt(self._store, judged.is_foreign)
        return Message("", line, line)

    def _count(self, pending: Pending, judged: Judged) -> Outcome:
        store, settings, plain = self._store, pending.config.settings, pending.heard.event
        awaits = None if judged.is_whole else pending.heard.event_id
        if judged.is_whole or not isinstance(plain, Prompt):
            return counting.count(store, judged.event, settings, self._trouble, awaits)
        # The rest of the prompt may show crisis, and then none of its signals may be on disk. So
        # they shape the answer now, and are written down only when the reading is finished.
        has_signals = judged.event != structs.replace(plain, read_by_model=True)
        foreseen = counting.foresee(store, judged.event, settings) if has_signals else None
        unread = structs.replace(plain, is_read=False)
        outcome = counting.count(store, unread, settings, self._trouble, awaits)
        return foreseen or outcome


def _has_passed(expiry: float) -> bool:
    return bool(expiry) and time.monotonic() > expiry
