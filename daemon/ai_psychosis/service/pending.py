"""An event on its way through the service, and the limits that it can pass."""

from msgspec import Struct

from ..config import Config
from ..engine.events import Prompt, Reply
from ..host.events import Heard
from ..store.live import Store

LATE, DROPPED = "model", "queue"  # a reading that a hook could not wait for; one given up
LIMITS = ("payload", "text", "nesting", "config", "connections", LATE, DROPPED)


class Pending(Struct, frozen=True):
    """An event that has been read, and the config that it falls under."""

    heard: Heard
    config: Config

    @property
    def has_words(self) -> bool:
        """Whether there is a prompt or a reply that anything would come of judging."""
        event = self.heard.event
        counts = self.config.records and event.attended
        if isinstance(event, Prompt):
            return counts or self.config.crisis
        return counts and isinstance(event, Reply)


class ExpiredError(Exception):
    """The shim has stopped waiting, and has handled the event itself."""


def passed_limit(store: Store, name: str) -> None:
    """Count one of `LIMITS` for `status`."""
    try:
        store.prepare()
    except OSError:
        return
    store.tally(f"limit-{name}").add()
