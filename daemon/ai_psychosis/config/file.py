"""One config file, once it has been read."""

from msgspec import Struct

from ..base.text import shown
from .options import Values

MAX_FILE_BYTES = 256 * 1024


class ConfigFile(Struct):
    """What one file says, and what is wrong with it."""

    path: str
    values: Values = {}
    problems: list[str] = []
    understood: bool = True
    too_large: bool = False
    unknown_disabled: set[str] = set()  # perhaps a newer release's alerts, so an edit keeps them


def not_understood(path: str, cause: str, too_large: bool = False) -> ConfigFile:
    problem = f"{shown(path)}: {cause}. Recording is paused until the file is mended."
    return ConfigFile(path, problems=[problem], understood=False, too_large=too_large)
