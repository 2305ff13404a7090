"""Handle one event. The daemon, the fallback, replay and import all come through here."""

from .counting import recount
from .handler import Result, Service
from .pending import LIMITS, ExpiredError

__all__ = ["LIMITS", "ExpiredError", "Result", "Service", "recount"]
