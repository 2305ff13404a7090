"""Where the client keeps things. The status line runs this, so it imports only `os`."""

import os

PLUGIN = "ai-psychosis"
MARKETPLACE = "awareness"
PLUGIN_ID = f"{PLUGIN}@{MARKETPLACE}"
ORIGINAL_DATA_NAMES = (PLUGIN, f"{PLUGIN}-ktg-plugin-marketplace")
INTERPRETER_FILE = "python"  # in the data folder; the launcher reads it


def config_dir() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")


def working_dir() -> str:
    """The project, for a command. "" if the folder has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def plugins_dir() -> str:
    moved = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    return os.path.expanduser(moved) if moved else os.path.join(config_dir(), "plugins")


def plugin_data(name: str) -> str:
    return os.path.join(plugins_dir(), "data", name)


def installed_data_dir() -> str:
    return plugin_data(f"{PLUGIN}-{MARKETPLACE}")


def data_dir(given: str | None = None) -> str:
    if chosen := given or os.environ.get("CLAUDE_PLUGIN_DATA"):
        return os.path.abspath(os.path.expanduser(chosen))
    usual, parent = installed_data_dir(), plugin_data("")
    if os.path.isdir(usual) or not os.path.isdir(parent):
        return usual
    # Installed through another marketplace, or loaded with --plugin-dir.
    for name in sorted(os.listdir(parent)):
        if name.startswith(f"{PLUGIN}-") and name not in ORIGINAL_DATA_NAMES:
            return plugin_data(name)
    return usual
