"""Have the model read beside the event loop, so that it can never hold a hook up."""

import asyncio
import time
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor

from ..detect import Score, Scorer
from ..detect.prose import Prose
from ..service import Service
from ..service.handler import Pending
from ..service.judging import Judged
from ..store import log, model

BUDGET_S = 0.035  # past this, the model starts on no further window of a passage
DEADLINE_S = 0.06  # past this it is not waited for, and the word rules' result stands
RETRY_AFTER_S = 60  # it may have been installed or mended meanwhile
JUDGED_AT_ONCE = 4


class Reader:
    """One thread loads the model and then runs it. Others judge, and wait for that one."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._model: Scorer | None = None
        self._running, self._judging = ThreadPoolExecutor(1), ThreadPoolExecutor(JUDGED_AT_ONCE)
        self._overdue: Future[list[Score]] | None = None
        self._next_try = 0.0
        self._state = model.MISSING

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    def load(self) -> None:
        """Begin loading, unless that is done, under way, or has just failed."""
        if not self.is_loaded and time.monotonic() >= self._next_try:
            self._next_try = time.monotonic() + RETRY_AFTER_S
            self._running.submit(self._load)

    async def judge(self, pending: Pending) -> Judged:
        if pending.config.model:
            self.load()
        if self.is_loaded and pending.config.model and pending.has_words:
            return await asyncio.wrap_future(self._judging.submit(self._service.judge, pending))
        return self._service.judge(pending)

    def scores(self, prose: Prose, wanted: frozenset[str]) -> list[Score]:
        """The model's, or none if it is late. This makes the reader a `Scorer`."""
        if self._model and not (self._overdue and self._overdue.running()):
            scoring = self._running.submit(self._model.scores, prose, wanted)
            try:
                return scoring.result(DEADLINE_S)
            except futures.TimeoutError:
                self._overdue = self._overdue if scoring.cancel() else scoring
        self._service.passed_limit("model")
        return []

    def close(self) -> None:
        for threads in (self._running, self._judging):
            threads.shutdown(wait=False, cancel_futures=True)

    def _load(self) -> None:
        try:
            self._model, state = model.load(BUDGET_S), model.READY
            self._service.use_model(self)
        except model.UnusableError as error:
            state = str(error)
        if state != self._state:
            log.note(self._service.store.folder, f"model: {state}")
        self._state = state
