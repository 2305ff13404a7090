"""The settings: `options` lists them, `reader` understands one file, `loader` merges the files."""

from .file import ConfigFile
from .loader import FILE_NAME, Config, Loader

__all__ = ["FILE_NAME", "Config", "ConfigFile", "Loader"]
