"""The numbers that the engine runs on."""

from msgspec import Struct

AMBIENT = "ambient"
EXPLICIT = "explicit"


class Settings(Struct, frozen=True, kw_only=True):
    """The part of the config that the engine reads. The defaults are the product's."""

    night: tuple[int, int] = (23 * 60, 5 * 60)  # minutes after local midnight: from, until
    break_minutes: float = 20
    cooldown_minutes: dict[str, float] = {}  # by level; only what differs from the default
    thresholds: dict[str, dict[str, float]] = {}  # by alert id, then level; likewise
    disable: frozenset[str] = frozenset()

    @property
    def break_s(self) -> float:
        return self.break_minutes * 60

    def cooldown_s(self, level: str) -> float:
        return self.cooldown_minutes.get(level, DEFAULT_COOLDOWN_MINUTES[level]) * 60

    def is_night(self, local_minute: int) -> bool:
        """The night may span midnight. One that begins when it ends is empty."""
        begins, ends = self.night
        return (local_minute - begins) % 1440 < (ends - begins) % 1440


DEFAULT_COOLDOWN_MINUTES = {AMBIENT: 30, EXPLICIT: 60}
