"""The numbers that the engine runs on."""

from msgspec import Struct

AMBIENT = "ambient"
EXPLICIT = "explicit"
ADAPTIVE, FIXED, OFF = PACES = "adaptive", "fixed", "off"
LINE, VERIFY = "line", "verify"
CLAIM_MODES = LINE, OFF, VERIFY
ABOUT_CLAIMS = ("unchecked_claim", "weakened_test")  # the alerts that `claims: off` turns off
DEFAULT_NIGHT, NO_NIGHT = (23 * 60, 5 * 60), (0, 0)


class Settings(Struct, frozen=True, kw_only=True):
    """The part of the config that the engine reads. The defaults are the product's."""

    night: tuple[int, int] = DEFAULT_NIGHT  # minutes after local midnight: from, until
    break_minutes: float = 20
    cooldown_minutes: dict[str, float] = {}  # by level; only what differs from the default
    thresholds: dict[str, dict[str, float]] = {}  # by alert id, then level; likewise
    disable: frozenset[str] = frozenset()
    pace: str = ADAPTIVE
    discreet: bool = False
    claims: str = LINE

    def gives(self, alert: str) -> bool:
        return alert not in self.disable and not (self.claims == OFF and alert in ABOUT_CLAIMS)

    @property
    def break_s(self) -> float:
        return self.break_minutes * 60

    def cooldown_s(self, level: str) -> float:
        return self.cooldown_minutes.get(level, DEFAULT_COOLDOWN_MINUTES[level]) * 60

    def day_of(self, local_s: float) -> int:
        """The number of the day as it is lived: it ends when the night does, not at midnight."""
        begins, ends = self.night
        return int(local_s - 60 * (DEFAULT_NIGHT[1] if begins == ends else ends)) // 86_400

    def lateness(self, local_minute: int) -> int:
        """How far into the night it is, in minutes begun. 0 by day."""
        return (local_minute - self.night[0]) % 1440 + 1 if self.is_night(local_minute) else 0

    def is_night(self, local_minute: int) -> bool:
        """The night may span midnight. One that begins when it ends is empty."""
        begins, ends = self.night
        return (local_minute - begins) % 1440 < (ends - begins) % 1440


DEFAULT_COOLDOWN_MINUTES = {AMBIENT: 30, EXPLICIT: 60}
