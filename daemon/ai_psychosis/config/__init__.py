"""The settings: `options` lists them, `reader` understands one file, `loader` merges the files."""

from .loader import FILE_NAME, Config, ConfigFile, Loader

__all__ = ["FILE_NAME", "Config", "ConfigFile", "Loader"]
