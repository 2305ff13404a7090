"""Start a daemon, if there should be one.

An OS lock alone says whether a data folder has a daemon. Whoever spawns one takes that lock
first and hands it on, so a stampede of hooks starts one process.
"""

import os
import re
import sys
import time

from ..base import system
from ..host import HOSTS
from ..store.live import RUN_DIR, Store

LOCK_FILE = "daemon.lock"
FAILED_STARTS = "failed-starts"  # added to at each spawn, cleared when a daemon has served
# Where the lock cannot be handed on, the wait after a first start is what stops a stampede.
IMMEDIATE_RETRIES = 2 if system.CAN_HAND_ON_LOCK else 0
FIRST_BACK_OFF_S = 10
MAX_BACK_OFF_S = 600

# The client's environment holds its API keys, so the daemon gets only these.
KEPT_VARIABLES = (
    *("HOME", "PATH", "LD_LIBRARY_PATH", "USERPROFILE", "SYSTEMROOT", "TEMP"),
    *("AI_PSYCHOSIS_RUNTIME_DIR", "AI_PSYCHOSIS_IDLE_SECONDS", "AI_PSYCHOSIS_MODEL_DIR"),
    *("XDG_CACHE_HOME", *(name for host in HOSTS for name in host.FOLDER_VARIABLES)),
)
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from {0} import {1}; {1}(sys.argv[1])"


def is_newer(version: str, other: str) -> bool:
    def numbers(written: str) -> list[int]:
        return [int(part) for part in re.findall("[0-9]{1,9}", written)[:3]]

    return version != other and numbers(version) > numbers(other)


def lock_path(store: Store) -> str:
    return store.path(RUN_DIR, LOCK_FILE)


def take_lock(store: Store, wait_s: float = 0) -> int | None:
    return system.take_lock(lock_path(store), wait_s)


def has_daemon(store: Store) -> bool:
    """Whether one is running or starting, be it ever so slow."""
    if not os.path.exists(lock_path(store)):
        return False
    if (lock := take_lock(store)) is not None:
        os.close(lock)
    return lock is None


def spawn(store: Store, *, back_off: bool = True) -> bool:
    if (lock := take_lock(store)) is None:
        return False
    try:
        if back_off and _backing_off(store):
            return False
        store.tally(FAILED_STARTS).add()
        start_process(store, "daemon", "serve_spawned", lock if system.CAN_HAND_ON_LOCK else None)
        return True
    finally:
        os.close(lock)


def _backing_off(store: Store) -> bool:
    failures = store.tally(FAILED_STARTS)
    beyond = failures.count() - IMMEDIATE_RETRIES - 1
    if beyond < 0:
        return False
    wait_s = min(FIRST_BACK_OFF_S << min(beyond, 10), MAX_BACK_OFF_S)
    return abs(time.time() - failures.last_added_at()) < wait_s


def start_process(store: Store, module: str, function: str, stdin: int | None) -> None:
    """Call a function of this package on the data folder, detached, with this very code."""
    ours = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    path = [ours, *(entry for entry in sys.path if os.path.isabs(entry) and entry != ours)]
    options = ["-X", f"pycache_prefix={sys.pycache_prefix}"] if sys.pycache_prefix else []
    boot = _BOOT.format(f"{__package__}.{module}", function)
    argv = [sys.executable, "-I", "-S", "-X", "utf8", *options, "-c", boot, store.folder, *path]
    environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    system.spawn_detached(argv, environment, stdin)
