"""Finish what a hook could not wait for: the model's reading, or a lock that is held.

The daemon is starting or stalled just then, and the text may not go on disk. So a small process
holds the hook's input in memory, counts it once the lock is free, and takes it to the daemon.
"""

import os
import sys
import time

import msgspec

from .. import link
from ..base import system
from ..host.hooks import Envelope
from ..service import Service
from ..service.handler import Given
from ..service.pending import DROPPED
from ..store.live import PATIENT_LOCK_WAIT_S, Store
from . import lifecycle

COUNT, READ = "count", "read"  # the errands
PATIENCE_S = 120
# Where the spawner cannot hand the lock on, a starting daemon is unseen until it takes it.
UNSEEN_S = 0 if system.CAN_HAND_ON_LOCK else lifecycle.FIRST_BACK_OFF_S
RETRY_S = 0.05


def send(store: Store, errands: list[str], fields: list[str], given: Given, raw: bytes) -> None:
    """Start a courier with a hook's envelope, what its answer has covered, and its input."""
    its_end, our_end = os.pipe()
    with open(our_end, "wb") as pipe:
        try:
            lifecycle.start_process(store, "courier", "carry", its_end)
        finally:
            os.close(its_end)
        all_fields = [msgspec.json.encode(given).decode(), *fields]
        pipe.write(link.frame(" ".join(errands), all_fields, len(raw), PATIENCE_S) + raw)


def carry(data_dir: str) -> None:
    """The courier's process. If no daemon takes the text, the word rules' signals are counted."""
    system.forbid_core_dumps()
    raw = bytearray(sys.stdin.buffer.read())
    service = Service(data_dir, lock_wait_s=PATIENT_LOCK_WAIT_S)
    if not (header := link.unframe(raw)):  # the hook was killed as it wrote
        return
    errands, (given, *fields) = header[0].split(), header[-1]
    envelope = Envelope.of(fields)
    if COUNT in errands and (pending := service.hear(service.read(raw, envelope), envelope)):
        judged = msgspec.structs.replace(service.judge(pending), is_whole=READ not in errands)
        service.count_late(pending, judged)
    if READ not in errands:
        return
    if _is_taken(service.store, header[-1], bytes(raw)) or not os.path.isdir(data_dir):
        return
    if pending := service.hear(service.read(raw, envelope), envelope):
        service.passed_limit(DROPPED)
        service.settle(pending, service.judge(pending), msgspec.json.decode(given))


def _is_taken(store: Store, fields: list[str], raw: bytes) -> bool:
    began = time.monotonic()
    while (left_s := began + PATIENCE_S - time.monotonic()) > 0:
        if link.ask(store.folder, link.READ, fields, [raw], left_s) is not None:
            return True
        if time.monotonic() - began >= UNSEEN_S and not lifecycle.has_daemon(store):
            break
        time.sleep(RETRY_S)
    return False
