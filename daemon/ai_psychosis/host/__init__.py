"""The clients that the plugin runs in: which one has called, and the folders that they share.

Each client has a folder here that fits `protocol.Host`, and a place in `HOSTS`. Every hook runs
this module, and so does set-up on Python 3.9: it imports nothing, and quotes its annotations.
"""

import sys

from . import claude, codex

if sys.platform == "win32":
    from nt import stat
else:
    from posix import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import Environment, Host

# Where two have a history or a config, the earlier one's is used.
HOSTS: "tuple[Host, ...]" = (claude, codex)

CONFIG_FILE = "ai-psychosis.local.md"
MANIFEST = claude.MANIFEST  # the one that the version is read from
# Every client sets these two for a plugin's hooks.
ROOT_VARIABLE, DATA_VARIABLE = claude.ROOT_VARIABLE, claude.DATA_VARIABLE
_SEPARATOR = "\\" if sys.platform == "win32" else "/"


def named(name: str) -> "Host | None":
    for host in HOSTS:
        if name == host.NAME:
            return host
    return None


def running(environment: "Environment") -> "Host | None":
    """The client that has started this hook; None if we do not know it.

    Other clients load the same plugin, and each gives its root under a name of its own too. A
    variable that was only inherited names another folder.
    """
    root = environment.get(ROOT_VARIABLE)
    aliases = {
        name
        for name, value in environment.items()
        if name.endswith("PLUGIN_ROOT") and name != ROOT_VARIABLE and value == root
    }
    for host in HOSTS:
        if aliases == set(host.ROOT_ALIASES):
            return host
    return None


def home(host: "Host", environment: "Environment") -> str:
    """The client's own folder."""
    user = environment.get("USERPROFILE" if sys.platform == "win32" else "HOME", "")
    return environment.get(host.HOME_VARIABLE) or f"{user}{_SEPARATOR}{host.FOLDER}"


def has_home(host: "Host", environment: "Environment") -> bool:
    return bool(environment.get(host.HOME_VARIABLE)) or _exists(home(host, environment))


def plugin_data(host: "Host", environment: "Environment", name: str) -> str:
    """The folder that the client gives the plugin of that name."""
    moved = host.moved_plugins(environment)
    plugins = moved or f"{home(host, environment)}{_SEPARATOR}plugins"
    return _SEPARATOR.join([plugins, "data", name])


def holds_history(folder: str) -> bool:
    return _exists(f"{folder}/shared.json") or _exists(f"{folder}/sessions.jsonl")


def shared_data(host: "Host", own: str, environment: "Environment") -> str:
    """The one data folder of all clients, given `host`'s own: the first that holds a history."""
    name = own.replace("\\", "/").rstrip("/").rpartition("/")[2]
    for each in HOSTS:
        folder = own if each is host else plugin_data(each, environment, name)
        if holds_history(folder):
            return folder
    return own


def config_dir(environment: "Environment") -> str:
    """The folder of the person's one config file: where it is, or else where it would go."""
    homes = [home(host, environment) for host in HOSTS if has_home(host, environment)]
    return _with_config(homes or [home(HOSTS[0], environment)])


def project_config_dir(project: str) -> str:
    return _with_config([f"{project.rstrip('/')}/{host.FOLDER}" for host in HOSTS])


def _with_config(folders: "list[str]") -> str:
    for folder in folders:
        if _exists(f"{folder}/{CONFIG_FILE}"):
            return folder
    return folders[0]


def _exists(path: str) -> bool:
    try:
        stat(path)
    except (OSError, ValueError):
        return False
    return True
