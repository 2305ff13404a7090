"""Have the model read beside the event loop, so that it holds no hook up and loses no text.

A hook waits only for a `Glance`. If that leaves anything unread, or the model is still loading,
the event joins a queue. One thread reads the queue's texts whole, in order, and each result goes
to `Service.settle`. The texts are in memory only.
"""

import asyncio
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec import Struct, structs

from ..detect.model.release import Model
from ..detect.model.scorer import Logits, ModelScorer
from ..service import Result, Service
from ..service.handler import Given, given_by
from ..service.judging import Judged
from ..service.pending import DROPPED, LATE, Pending
from ..store import log, model
from .glance import Glance

RETRY_AFTER_S = 60  # it may have been installed or mended meanwhile
JUDGED_AT_ONCE = 4
WINDOWS_AT_ONCE = 2  # the hook that waits leaves its own core free
MAX_QUEUED, MAX_QUEUED_CHARS = 64, 32 << 20
GIVE_WAY_S = 0.2  # at most, before each window: a stream of hooks must not starve the queue
HOOK_EXIT_S = 0.005  # the hook that has just been answered needs a core to finish
LOCK_TRIES, LOCK_RETRY_S = 10, 0.75
FINISH_S = 2  # for the queue, when the daemon stops


class Unread(Struct, frozen=True):
    """An event whose hook has answered before its words were read whole."""

    pending: Pending
    given: Given
    read: dict[str, Future[Logits]] = {}  # the windows that a glance has begun


class Reader:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._model: ModelScorer | None = None
        self._name = ""
        self._loading: Future[None] | None = None
        self._next_try = 0.0
        self._state = model.MISSING
        self._judging = ThreadPoolExecutor(JUDGED_AT_ONCE)
        self._glancing = ThreadPoolExecutor(WINDOWS_AT_ONCE)
        self._patient = ThreadPoolExecutor(1)  # loads the model, and then reads the queue
        self._queue: deque[Unread] = deque()
        self._working: asyncio.Task[None] | None = None
        self._hooks_waiting = 0
        self._no_hook_waits = threading.Event()
        self._no_hook_waits.set()
        self._is_closed = False

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    @property
    def queued(self) -> int:
        return len(self._queue)

    def load(self, name: str) -> None:
        """Begin loading that model, unless that is done, under way, or has just failed."""
        if name != self._name:
            self._name, self._model, self._next_try = name, None, 0
        if not self.is_loaded and time.monotonic() >= self._next_try:
            self._next_try = time.monotonic() + RETRY_AFTER_S
            wanted = model.in_use(name)
            self._loading = (
                self._patient.submit(self._load, wanted) if model.folders(wanted) else None
            )

    async def answer(self, pending: Pending, expiry: float) -> Result:
        """Judge with what is ready, answer, and see to it that the rest is read."""
        service = self._service
        if pending.config.model:
            self.load(pending.config.model_name)
        if not (pending.config.model and pending.has_words and self._can_read()):
            return service.answer(pending, service.judge(pending), expiry)
        glance = Glance(self._model, self._glancing) if self._model else None
        judged = await self._at_a_glance(pending, glance) if glance else service.judge(pending)
        judged = structs.replace(judged, is_whole=bool(glance and glance.is_whole))
        result = service.answer(pending, judged, expiry)
        if not glance or glance.is_late:
            service.passed_limit(LATE)
        if not judged.is_whole:
            self._enqueue(Unread(pending, given_by(judged, result), glance.read if glance else {}))
        return result

    def read_later(self, pending: Pending, given: Given) -> None:
        """For an event that a hook has handled in its own process."""
        self.load(pending.config.model_name)
        self._service.passed_limit(LATE)
        self._enqueue(Unread(pending, given))

    async def close(self) -> None:
        """What cannot be read in time is counted by the word rules alone."""
        if self._working:
            await asyncio.wait([self._working], timeout=FINISH_S)
            self._working.cancel()
        self._is_closed = True
        while self._queue:
            self._drop(self._queue.popleft())
        for threads in (self._judging, self._glancing, self._patient):
            threads.shutdown(wait=False, cancel_futures=True)

    def _can_read(self) -> bool:
        """Now, or once it has loaded."""
        is_loading = self._loading is not None and not self._loading.done()
        return is_loading or self.is_loaded

    async def _at_a_glance(self, pending: Pending, glance: Glance) -> Judged:
        self._hooks_waiting += 1
        self._no_hook_waits.clear()
        try:
            judging = self._judging.submit(self._service.judge, pending, glance)
            return await asyncio.wrap_future(judging)
        finally:
            self._hooks_waiting -= 1
            if not self._hooks_waiting:
                self._no_hook_waits.set()

    def _enqueue(self, unread: Unread) -> None:
        queue = self._queue
        queue.append(unread)
        # The first is being read, so it is the one after it that has waited longest.
        while len(queue) > 1 and (len(queue) > MAX_QUEUED or _chars(queue) > MAX_QUEUED_CHARS):
            dropped = queue[1]
            del queue[1]
            self._drop(dropped)
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work())

    def _drop(self, unread: Unread) -> None:
        self._service.passed_limit(DROPPED)
        self._service.settle(unread.pending, self._service.judge(unread.pending), unread.given)

    async def _work(self) -> None:
        await asyncio.sleep(HOOK_EXIT_S)
        while self._queue:
            unread = self._queue[0]
            judged = await asyncio.wrap_future(self._patient.submit(self._read_whole, unread))
            self._service.settle(unread.pending, judged, unread.given)
            for _ in range(LOCK_TRIES):
                if not self._service.was_locked_out:
                    break
                await asyncio.sleep(LOCK_RETRY_S)
                self._service.settle(
                    unread.pending, structs.replace(judged, crisis=None), unread.given
                )
            self._queue.popleft()

    def _read_whole(self, unread: Unread) -> Judged:
        """If loading has failed, that leaves the word rules."""
        if not (loaded := self._model):
            return self._service.judge(unread.pending)

        def logits_of(window: str) -> Logits:
            if self._is_closed:  # or the process could not exit until a long text was read
                raise InterruptedError
            if window in unread.read:
                return unread.read[window].result()
            self._no_hook_waits.wait(GIVE_WAY_S)
            return loaded.logits_of(window)

        return self._service.judge(unread.pending, loaded.through(logits_of))

    def _load(self, wanted: Model) -> None:
        try:
            self._model, state = model.load(wanted), model.READY
        except model.UnusableError as error:
            state = str(error)
        if state != self._state:
            log.note(self._service.store.folder, f"model: {state}")
        self._state = state


def _chars(queue: deque[Unread]) -> int:
    return sum(len(each.pending.heard.words) for each in queue)
