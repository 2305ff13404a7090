"""The evidence for `drift`: sums by category and day, which fade as the days pass.

A slow drift is a remark, some coding, and another remark the next evening. So the evidence belongs
to the person, and only time wears it down. It has a file of its own, because an older release would
drop it from the shared state.
"""

from msgspec import Struct

HALF_LIFE_DAYS = 3
DAYS_KEPT = 14  # by then a day counts for a twenty-fifth


class Remarks(Struct):
    """A day is numbered as by `Settings.day_of`. A category is a signal that feeds `drift`."""

    days: dict[int, dict[str, float]] = {}

    def add(self, day: int, category: str, strength: float) -> None:
        sums = self.days.setdefault(day, {})
        sums[category] = round(sums.get(category, 0) + strength, 2)

    def forget_old(self, today: int) -> None:
        """A day far ahead was counted under a wrong clock, and would otherwise never fade."""
        self.days = {day: self.days[day] for day in self._in_reach(today)}

    def by_category(self, today: int) -> dict[str, float]:
        """What each is still worth, the strongest first."""
        faded: dict[str, float] = {}
        for day in self._in_reach(today):
            share = 0.5 ** (max(0, today - day) / HALF_LIFE_DAYS)
            for category, strength in self.days[day].items():
                faded[category] = faded.get(category, 0) + share * strength
        return dict(sorted(faded.items(), key=lambda item: (-item[1], item[0])))

    def total(self, today: int) -> float:
        return round(sum(self.by_category(today).values()), 2)

    def spread(self, today: int) -> tuple[int, int]:
        """On how many days there were any, and how many days that spans up to today."""
        days = {min(day, today) for day in self._in_reach(today)}
        return len(days), today - min(days, default=today) + 1

    def _in_reach(self, today: int) -> list[int]:
        # Tomorrow is, for a late reading or a session in another time zone.
        return [day for day in sorted(self.days) if today - DAYS_KEPT < day <= today + 1]
