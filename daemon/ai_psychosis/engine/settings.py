"""The numbers that the engine runs on."""

from msgspec import Struct

AMBIENT = "ambient"
EXPLICIT = "explicit"
ADAPTIVE, FIXED, OFF = PACES = "adaptive", "fixed", "off"
LINE, VERIFY = "line", "verify"
CLAIM_MODES = LINE, OFF, VERIFY
ABOUT_CLAIMS = ("unchecked_claim", "weakened_test")  # the alerts that `claims: off` turns off
CANDOUR, BALANCED, WATCHFUL = PRESETS = "candour", "balanced", "watchful"
IN_CANDOUR = (*ABOUT_CLAIMS, "sycophancy", "bedtime")  # all that this preset leaves on
DAY_MINUTES = 24 * 60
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
    preset: str = BALANCED
    bedtime: int | None = None  # minutes after local midnight

    def gives(self, alert: str) -> bool:
        if self.preset == CANDOUR and alert not in IN_CANDOUR:
            return False
        return alert not in self.disable and not (self.claims == OFF and alert in ABOUT_CLAIMS)

    @property
    def break_s(self) -> float:
        return self.break_minutes * 60

    def cooldown_s(self, level: str) -> float:
        return self.cooldown_minutes.get(level, DEFAULT_COOLDOWN_MINUTES[level]) * 60

    @property
    def dawn(self) -> int:
        """The minute at which a day ends and the next begins."""
        return self.night[1] if self.night_minutes else DEFAULT_NIGHT[1]

    @property
    def night_minutes(self) -> int:
        return (self.night[1] - self.night[0]) % DAY_MINUTES

    @property
    def dusk(self) -> int:
        """When a day's night begins, in minutes after that day's midnight. It may be past 24:00."""
        return self.dawn + DAY_MINUTES - self.night_minutes

    def day_of(self, local_s: float) -> int:
        """The number of the day as it is lived: it ends when the night does, not at midnight."""
        return int(local_s - 60 * self.dawn) // 86_400

    def lateness_at(self, minute: int) -> int:
        """How far into its night a day has got at this minute after its midnight. 0 by day."""
        return max(0, min(minute - self.dusk + 1, self.night_minutes))

    def lateness(self, local_minute: int) -> int:
        """The same, for a time on the clock."""
        return self.lateness_at((local_minute - self.dawn) % DAY_MINUTES + self.dawn)

    def is_night(self, local_minute: int) -> bool:
        """The night may span midnight. One that begins when it ends is empty."""
        begins, ends = self.night
        return (local_minute - begins) % 1440 < (ends - begins) % 1440


DEFAULT_COOLDOWN_MINUTES = {AMBIENT: 30, EXPLICIT: 60}
