"""Every key of a config file, with its type and its default."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from ..engine.settings import CANDOUR, NO_NIGHT, OFF, Settings

Values = dict[str, Any]  # what one file says. Nested keys are flat: "thresholds.duration.ambient"


class Options(Settings, frozen=True, kw_only=True):
    """The engine's settings, and the keys that the engine has no use for."""

    layer2: bool = True
    layer3: bool = False
    layer4: bool = False
    packs: tuple[str, ...] = ()
    model: bool | Literal["multilingual"] = True
    sdk_attended: bool = False
    project_overrides: bool = False


SWITCHES = [key for key in Options.__struct_fields__ if isinstance(getattr(Options(), key), bool)]
MULTILINGUAL = "multilingual"  # the one value of `model` that is not a switch's
OWN_FILE_ONLY = ("packs", "model", "sdk_attended", "project_overrides", "bedtime")
# Once the person's own file gives one of these values, a project's cannot change it.
OPT_OUTS: Values = {
    "layer2": False,
    "layer3": False,
    "layer4": False,
    "pace": OFF,
    "night": NO_NIGHT,
    "discreet": True,
    "claims": OFF,
    "preset": CANDOUR,
}


def convert(values: Mapping[str, Any]) -> Options:
    """The options that `values` give, with the defaults for the rest."""
    nested: dict[str, Any] = {}
    for key, value in values.items():
        *outer, name = key.split(".")
        level = nested
        for each in outer:
            level = level.setdefault(each, {})
        level[name] = value
    return msgspec.convert(nested, Options)
