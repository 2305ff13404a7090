"""Ask after, start and stop a daemon from outside. Alive means that it replies."""

import os
import time

import msgspec

from .. import link
from ..service.status import DaemonFacts
from ..store.live import Store
from . import lifecycle

ANSWER_WAIT_S = 2
CHANGE_WAIT_S = 10


class StuckError(Exception):
    """No daemon answers, and none could be started or stopped."""


def facts(store: Store) -> DaemonFacts | None:
    reply = link.ask(store.folder, link.STATUS, [], [], ANSWER_WAIT_S)
    return msgspec.json.decode(reply, type=DaemonFacts) if reply else None


def start(store: Store) -> DaemonFacts:
    store.prepare()
    running = facts(store)
    if running and not lifecycle.is_newer(link.version(), running.version or ""):
        return running
    if running:
        stop(store)
    deadline = time.monotonic() + CHANGE_WAIT_S
    spawned = False
    while time.monotonic() < deadline:
        spawned = spawned or lifecycle.spawn(store, back_off=False)
        if running := facts(store):
            return running
        time.sleep(0.02)
    raise StuckError


def stop(store: Store) -> bool:
    """Whether there was a daemon. One that is still starting is waited for."""
    deadline = time.monotonic() + CHANGE_WAIT_S
    was_running = False
    while os.path.exists(lifecycle.lock_path(store)):
        if (lock := lifecycle.take_lock(store)) is not None:
            os.close(lock)
            break
        if time.monotonic() > deadline:
            raise StuckError
        was_running = True
        if link.ask(store.folder, link.STOP, [], [], ANSWER_WAIT_S) is None:
            time.sleep(0.02)
    return was_running
