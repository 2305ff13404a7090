"""The folders that a command works on. The status line runs this, so it imports only `os`."""

import os

from .. import host as hosts
from . import DATA_VARIABLE, HOSTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import Host

PLUGIN = "ai-psychosis"
MARKETPLACE = "awareness"
PLUGIN_ID = f"{PLUGIN}@{MARKETPLACE}"
INTERPRETER_FILE = "python"  # in each client's own data folder; the launcher reads it


def config_dir() -> str:
    return hosts.config_dir(_environment())


def working_dir() -> str:
    """The project, for a command. "" if the folder has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def home(host: "Host") -> str:
    return hosts.home(host, _environment())


def with_home() -> "list[Host]":
    """The clients that have been used here; failing any, the first that we know."""
    return [host for host in HOSTS if hosts.has_home(host, _environment())] or [HOSTS[0]]


def plugin_data(name: str, host: "Host" = HOSTS[0]) -> str:
    return hosts.plugin_data(host, _environment(), name)


def plugins_dir(host: "Host" = HOSTS[0]) -> str:
    return os.path.dirname(os.path.dirname(plugin_data(PLUGIN, host)))


def installed_data_dir(host: "Host" = HOSTS[0]) -> str:
    return plugin_data(f"{PLUGIN}-{MARKETPLACE}", host)


def owner_of(data_folder: str) -> "Host":
    """The client whose data folder it is. One that was given by hand counts as the first's."""
    parent = os.path.realpath(os.path.dirname(os.path.abspath(data_folder)))
    return next((h for h in HOSTS if os.path.realpath(plugin_data("", h)) == parent), HOSTS[0])


def own_data_dir(host: "Host") -> str:
    """What that client gives its hooks. It has their interpreter, and perhaps the history."""
    if (given := _given_data_dir()) and owner_of(given) is host:
        return given
    usual, parent = installed_data_dir(host), plugin_data("", host)
    if os.path.isdir(usual) or not os.path.isdir(parent):
        return usual
    # Installed through another marketplace, or loaded from a folder.
    for name in sorted(os.listdir(parent)):
        if name.startswith(f"{PLUGIN}-") and name not in host.ORIGINAL_DATA_NAMES:
            return plugin_data(name, host)
    return usual


def data_dir(given: str | None = None) -> str:
    """The folder with the history: the one that is given, or else the one that hooks use."""
    if given:
        return os.path.abspath(os.path.expanduser(given))
    if own := _given_data_dir():
        return hosts.shared_data(owner_of(own), own, _environment())
    owns = [own_data_dir(host) for host in with_home()]
    return next(filter(hosts.holds_history, owns), next(filter(os.path.isdir, owns), owns[0]))


def other_histories(data_folder: str) -> "list[tuple[Host, str]]":
    """The later clients' folders that hold a history of their own, and so are not in use."""
    owner, name = owner_of(data_folder), os.path.basename(data_folder)
    if os.path.realpath(plugin_data(name, owner)) != os.path.realpath(data_folder):
        return []
    later = [(host, plugin_data(name, host)) for host in HOSTS[HOSTS.index(owner) + 1 :]]
    return [
        (host, folder)
        for host, folder in later
        if hosts.holds_history(folder) and not os.path.samefile(folder, data_folder)
    ]


def _given_data_dir() -> str:
    given = os.environ.get(DATA_VARIABLE)
    return os.path.abspath(os.path.expanduser(given)) if given else ""


def _environment() -> dict[str, str]:
    return dict.fromkeys(("HOME", "USERPROFILE"), os.path.expanduser("~")) | dict(os.environ)
