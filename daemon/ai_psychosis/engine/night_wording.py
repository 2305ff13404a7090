"""A run of nights in words. They are facts about prompts: when anyone sleeps is not known."""

import math

from .baseline import DAYS_KEPT
from .moment import Moment
from .settings import DAY_MINUTES
from .stints import LONG_REST_MINUTES, Run

_ORDINALS = ("Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth")


def for_person(now: Moment) -> str:
    """As in "Fifth night in a row past 02:00, and you were back within 5 h each time"."""
    if not (run := now.nights):
        return ""
    back = f", and you were back within {hours} h each time" if (hours := _back_in(run)) else ""
    return f"{_ordinal(len(run.days) + 1)} night in a row past {_past(run)}{back}."


def for_assistant(now: Moment) -> str:
    """Empty for less than two nights."""
    if not (run := now.nights):
        return ""
    has_tonight = now.minute >= run.past
    if (count := len(run.days) + has_tonight) < 2:
        return ""
    back = f", and the next day's first prompt within {hours} h" if (hours := _back_in(run)) else ""
    until = "tonight" if has_tonight else "last night"
    return f"On {count} nights in a row, up to {until}, prompts came after {_past(run)}{back}."


def _back_in(run: Run) -> int | None:
    """In hours begun. A long rest is not worth a mention."""
    rest = run.longest_rest
    return None if rest is None or rest >= LONG_REST_MINUTES else max(1, math.ceil(rest / 60))


def _past(run: Run) -> str:
    return "{:02}:{:02}".format(*divmod(run.past % DAY_MINUTES, 60))


def _ordinal(number: int) -> str:
    if 3 <= number <= 10:
        return _ORDINALS[number - 3]
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10 if number // 10 != 1 else 0, "th")
    return f"{'At least the ' * (number >= DAYS_KEPT)}{number}{ending}"
