"""Take a text that a hook has handled by itself to the daemon, so that the model reads it too.

The daemon is starting or stalled just then, and the hook cannot wait for it. The text may not go
on disk either. So a small process holds it in memory until the daemon answers.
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
from ..store.live import Store
from . import lifecycle

PATIENCE_S = 120
# Where the spawner cannot hand the lock on, a starting daemon is unseen until it takes it.
UNSEEN_S = 0 if system.CAN_HAND_ON_LOCK else lifecycle.FIRST_BACK_OFF_S
RETRY_S = 0.05


def send(store: Store, fields: list[str], given: Given, raw: bytes) -> None:
    """Start a courier with a hook's envelope, what its answer has covered, and its input."""
    its_end, our_end = os.pipe()
    with open(our_end, "wb") as pipe:
        try:
            lifecycle.start_process(store, "courier", "carry", its_end)
        finally:
            os.close(its_end)
        all_fields = [msgspec.json.encode(given).decode(), *fields]
        pipe.write(link.frame(link.READ, all_fields, len(raw), PATIENCE_S) + raw)


def carry(data_dir: str) -> None:
    """The courier's process. If no daemon takes the text, the word rules' signals are counted."""
    system.forbid_core_dumps()
    raw, service = bytearray(sys.stdin.buffer.read()), Service(data_dir)
    if not (header := link.unframe(raw)):  # the hook was killed as it wrote
        return
    given, *fields = header[-1]
    if _is_taken(service.store, header[-1], bytes(raw)) or not os.path.isdir(data_dir):
        return
    if pending := service.hear(service.read(raw), Envelope.of(fields)):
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
