"""The one filter for `discreet`. Every view asks it what it may show.

A name that no table has, as from a newer release, may be personal, so it is not shown.
"""

from msgspec import Struct

from ..signals import SIGNALS
from .alerts import ALERTS

OTHER_TOOLS = "Other tools"


class Discretion(Struct, frozen=True):
    is_on: bool

    def shows_alert(self, name: str) -> bool:
        return not self.is_on or (name in ALERTS and not ALERTS[name].personal)

    def shows_signal(self, name: str) -> bool:
        return not self.is_on or (name in SIGNALS and not SIGNALS[name].personal)

    def tool_name(self, name: str) -> str:
        """The client's own are single words. One that the person added says what they use."""
        return name if not self.is_on or name.isalpha() else OTHER_TOOLS
