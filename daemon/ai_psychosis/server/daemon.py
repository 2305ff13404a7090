"""The daemon: answer requests until idle, stopped, replaced by a newer version, or homeless."""

import asyncio
import os
import signal
import sys
import time
from collections import deque
from threading import Thread

import msgspec

from .. import link
from ..base import files, system
from ..engine import step
from ..host import folders
from ..host.events import Heard
from ..host.hooks import Envelope
from ..service import ExpiredError, Service, status
from ..service.crisis import Owed
from ..service.handler import Given
from ..store import log
from . import glance, lifecycle, transport
from .connection import Request, Switchboard
from .reading import Reader

IDLE_EXIT_S = 30 * 60
MAX_IDLE_S = 365 * 86_400
LATENCIES_KEPT = 1000
LOCK_HAND_OVER_S = 5
LAST_REPLIES_S = 0.02


class Daemon:
    def __init__(self, service: Service, lock: int) -> None:
        self._service = service
        self._store = service.store
        self._lock = lock
        self._reader = Reader(service)
        self._version = link.version()
        self._idle_s = idle_seconds() or IDLE_EXIT_S
        self._started = self._last_event = time.monotonic()
        self._latencies_ms: deque[float] = deque(maxlen=LATENCIES_KEPT)
        self._events = 0
        self._has_served = False

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._loop.set_exception_handler(lambda *_: log.note(self._store.folder, "loop error"))
        self._stopped = asyncio.Event()
        self._service.detector().prompt("The first run is slow.")
        switchboard = Switchboard(self._answer, lambda: self._service.passed_limit("connections"))
        self._listener = await transport.listen(self._store.folder, switchboard)
        self._lock_identity = _identity(self._lock)
        self._signpost_identity = _identity(self._listener.signpost)
        self._watch()
        self._exit_when_idle()
        log.note(self._store.folder, f"started, version {self._version}")
        if (config := self._service.configs.load(folders.config_dir(), "")).model:
            self._reader.load(config.model_name)
        if folders.other_histories(self._store.folder):
            from ..importer import joining

            Thread(target=joining.join_others, args=(self._store.folder, config.settings)).start()
        await self._stopped.wait()
        await asyncio.sleep(LAST_REPLIES_S + (glance.WAIT_S if self._reader.is_loaded else 0))
        await self._reader.close()

    def _watch(self) -> None:
        if sys.platform == "win32":
            return
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            self._loop.add_signal_handler(number, self._stop, "signal")
        self._loop.add_signal_handler(signal.SIGIO, self._stop_if_homeless)
        for path in (lifecycle.lock_path(self._store), self._listener.signpost, __file__):
            system.signal_on_removal(os.path.dirname(path))
        self._stop_if_homeless()

    async def _answer(self, request: Request) -> bytes | None:
        self._stop_if_homeless()
        if request.kind == link.HOOK and lifecycle.is_newer(request.version, self._version):
            self._stop("a newer version is in use")
        if self._stopped.is_set():
            return None
        if not self._has_served:
            self._has_served = True
            self._store.tally(lifecycle.FAILED_STARTS).clear()
        try:
            return await self._serve(request)
        except ExpiredError:
            return None
        except Exception as error:
            log.failure(self._store.folder, error)
            return None

    async def _serve(self, request: Request) -> bytes | None:
        if request.kind == link.HOOK:
            return await self._serve_hook(request)
        if request.kind == link.READ:
            given, *fields = request.fields
            payload = self._service.read(request.payload, envelope := Envelope.of(fields))
            if pending := self._service.hear(payload, envelope):
                self._reader.read_later(pending, msgspec.json.decode(given, type=Given))
            return b""
        if request.kind == link.AGAIN:
            is_awaited = time.monotonic() <= request.expiry
            return self._service.answers.again(request.fields[0], is_awaited)
        if request.kind == link.STATUS:
            return msgspec.json.encode(self._facts())
        if request.kind == link.STATUSLINE:
            return status.segment(self._service, *request.fields[:3]).encode()
        if request.kind == link.STOP:
            self._stop("asked to")
            return b""
        return None

    async def _serve_hook(self, request: Request) -> bytes | None:
        began = self._last_event = time.monotonic()
        if began > request.expiry:
            return None
        payload = self._service.read(request.payload, envelope := Envelope.of(request.fields))
        if payload and payload.command:
            return None  # a report can take seconds, so it is made in the hook's own process
        output = b""
        if pending := self._service.hear(payload, envelope):
            output = (await self._reader.answer(pending, request.expiry)).output
            if said := self._service.crises.last_said:
                # This runs once the reply is written, which a busy machine can put off for long.
                self._loop.call_later(
                    0.001, self._hold_if_missed, pending.heard, said, request.expiry
                )
        self._events += 1
        self._latencies_ms.append((time.monotonic() - began) * 1000)
        return output

    def _hold_if_missed(self, heard: Heard, said: Owed, expiry: float) -> None:
        """A hook that has stopped waiting never got its crisis note, so the next one must."""
        if time.monotonic() > expiry:
            self._service.crises.hold(heard, said)

    def _facts(self) -> status.DaemonFacts:
        ordered = sorted(self._latencies_ms)
        shares = {"median": 0.5, "p99": 0.99} if ordered else {}
        return status.DaemonFacts(
            pid=os.getpid(),
            version=self._version,
            address=self._listener.address,
            uptime_s=round(time.monotonic() - self._started),
            events=self._events,
            model_loaded=self._reader.is_loaded,
            readings_queued=self._reader.queued,
            latency_ms={k: round(ordered[int(len(ordered) * at)], 2) for k, at in shares.items()},
        )

    def _exit_when_idle(self) -> None:
        left_s = self._last_event + self._idle_s - time.monotonic()
        if left_s <= 0 and not self._is_awaited():
            self._stop("idle")
        else:
            self._loop.call_later(
                (left_s if left_s > 0 else self._idle_s) + 0.01, self._exit_when_idle
            )

    def _is_awaited(self) -> bool:
        """Whether a person has a session open. The model should read their next prompt too."""
        try:
            sessions = self._store.live_sessions()
        except OSError:
            return False
        return any(each.attended and not step.is_abandoned(each, time.time()) for each in sessions)

    def _stop_if_homeless(self) -> None:
        if _identity(lifecycle.lock_path(self._store)) != self._lock_identity:
            self._stop(None)  # a note in the log would get in the way of the folder's removal
        elif _identity(self._listener.signpost) != self._signpost_identity:
            self._stop("its address is gone")
        elif not _identity(__file__):
            self._stop("its code is gone")

    def _stop(self, reason: str | None) -> None:
        """Free the address and the lock at once: whoever asked may start the next daemon."""
        if self._stopped.is_set():
            return
        self._stopped.set()
        self._listener.close()
        try:
            if _identity(self._listener.signpost) == self._signpost_identity:
                files.remove(self._listener.signpost)
        except OSError:
            pass
        if reason:
            self._store.tally(lifecycle.FAILED_STARTS).clear()
            log.note(self._store.folder, f"stopped: {reason}")
        system.unlock(self._lock)


def idle_seconds() -> float | None:
    """How long to outlast the last hook. None if the variable for it is not a positive number."""
    try:
        seconds = float(os.environ.get("AI_PSYCHOSIS_IDLE_SECONDS") or IDLE_EXIT_S)
    except ValueError:
        return None
    return min(seconds, MAX_IDLE_S) if seconds > 0 else None


def serve(service: Service, lock: int) -> None:
    os.umask(0o077)
    system.forbid_core_dumps()
    loop = transport.new_event_loop()
    try:
        loop.run_until_complete(Daemon(service, lock).run())
    finally:
        loop.close()


def serve_spawned(data_dir: str) -> None:
    """What `lifecycle.spawn` starts. The lock arrives as standard input, where it can."""
    service = Service(data_dir)
    try:
        lock = (
            0 if system.CAN_HAND_ON_LOCK else lifecycle.take_lock(service.store, LOCK_HAND_OVER_S)
        )
        if lock is not None:
            serve(service, lock)
    except Exception as error:
        log.failure(data_dir, error)


def _identity(file: str | int) -> tuple[int, int] | None:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_dev, found.st_ino
