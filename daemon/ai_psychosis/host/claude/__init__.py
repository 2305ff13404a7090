"""Claude Code. `protocol.Host` explains each name."""

from ... import MOVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol import Environment, Fields, Installation, Live, Past, Sample

NAME, TITLE, ASSISTANT, COMMANDS = "claude", "Claude Code", "Claude", "/"
TAKES_NOTE_AT_STOP = True
MAX_NOTE_CHARS = 10_000  # beyond this the client hands the model a file path instead
MARKUP: "tuple[str, ...]" = ("system-reminder", "ide_opened_file", "ide_selection")
PASTE_TAGS: "tuple[str, ...]" = ("pasted_content",)

FOLDER, HOME_VARIABLE = ".claude", "CLAUDE_CONFIG_DIR"
ROOT_VARIABLE, DATA_VARIABLE = "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"
_PLUGINS_VARIABLE = "CLAUDE_CODE_PLUGIN_CACHE_DIR"
FOLDER_VARIABLES: "tuple[str, ...]" = (HOME_VARIABLE, _PLUGINS_VARIABLE)
OWN_VARIABLES: "tuple[str, ...]" = ("ANTHROPIC", "CLAUDE")
ROOT_ALIASES: "tuple[str, ...]" = ()
PLUGIN_FILES: "tuple[str, ...]" = (".claude-plugin", "commands")
MANIFEST, HOOKS_FILE = ".claude-plugin/plugin.json", "plugin/hooks.json"
ORIGINAL_DATA_NAMES: "tuple[str, ...]" = ("ai-psychosis", "ai-psychosis-ktg-plugin-marketplace")

_ONCE_IN_HOST = "client_settings front_ends install schedule speaker tools transcript"
MOVED.update({f"host.{name}": f"host.claude.{name}" for name in _ONCE_IN_HOST.split()})
MOVED["host.past"] = "host.claude.reader"


def moved_plugins(environment: "Environment") -> str:
    moved = environment.get(_PLUGINS_VARIABLE, "")
    if not moved.startswith("~"):
        return moved
    from os.path import expanduser

    return expanduser(moved)


def circumstances(environment: "Environment") -> "tuple[bool, str, str]":
    entrypoint = environment.get("CLAUDE_CODE_ENTRYPOINT", "")
    said = environment.get("CLAUDE_CODE_SESSION_ATTENDED")  # undocumented, so it may go away
    attended = said == "1" if said in ("0", "1") else not entrypoint.startswith("sdk-")
    return attended, environment.get("CLAUDE_PROJECT_DIR", ""), entrypoint


def could_send(fields: "Fields", entrypoint: str) -> bool:
    """It names its front end. Failing that, it sends none of the fields that others add."""
    others = ("turn_id", "conversation_id", "timestamp")
    return bool(entrypoint) or all(fields.get(name) is None for name in others)


def live() -> "Live":
    from . import payloads

    return payloads


def past() -> "Past":
    from . import files

    return files


def installation() -> "Installation":
    from . import install

    return install


def sample() -> "Sample":
    from . import samples

    return samples
