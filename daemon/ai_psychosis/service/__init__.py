"""Handle one event. The daemon, the fallback, replay and import all come through here."""

from .counting import recount
from .handler import LIMITS, ExpiredError, Result, Service

__all__ = ["LIMITS", "ExpiredError", "Result", "Service", "recount"]
