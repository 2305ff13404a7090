"""Settings as a person would write them."""

import json
from typing import Any

from ..engine.alerts import ALERTS, thresholds_of
from ..engine.settings import AMBIENT, EXPLICIT, Settings
from ..engine.wording import clock
from .loader import Config
from .options import SWITCHES, Options


def as_yaml(key: str, value: Any) -> str:
    """One value of a `ConfigFile`, such that reading it gives it back."""
    if key == "night":
        return "off" if value[0] == value[1] else f'"{clock(value[0])}-{clock(value[1])}"'
    if key == "bedtime":
        return "off" if value is None else f'"{clock(value)}"'
    if key == "disable":
        names = (name if name.isidentifier() else json.dumps(name) for name in sorted(value))
        return f"[{', '.join(names)}]"
    if key == "packs":
        return json.dumps(list(value), ensure_ascii=False)
    return (
        str(value).lower()
        if isinstance(value, bool | str)
        else f"{value:f}".rstrip("0").rstrip(".")
    )


def in_force(config: Config) -> dict[str, str]:
    """Every setting, by its flat key."""
    return _flat(config.settings)


def changed(config: Config) -> dict[str, str]:
    """Those that differ from the defaults."""
    defaults = _flat(Options())
    return {key: value for key, value in in_force(config).items() if value != defaults[key]}


def _flat(settings: Settings) -> dict[str, str]:
    plain = (*SWITCHES, "preset", "claims", "pace", "night", "bedtime", "break_minutes")
    plain += ("disable", "packs")
    values = {key: getattr(settings, key) for key in plain}
    for level in (AMBIENT, EXPLICIT):
        values[f"cooldown_minutes.{level}"] = settings.cooldown_s(level) / 60
    for name in ALERTS:
        for level, number in thresholds_of(name, settings).items():
            values[f"thresholds.{name}.{level}"] = number
    return {key: as_yaml(key, value) for key, value in values.items()}


def source_of(key: str, config: Config) -> int | None:
    """Which of `config.sources` has the last word on a key. None: it is the default."""
    found = [number for number, each in enumerate(config.sources) if key in each.values]
    return (found[0] if key in config.overruled else found[-1]) if found else None
