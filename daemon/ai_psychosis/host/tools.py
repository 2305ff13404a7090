"""What the client's tools do, in the engine's terms."""

from ..engine.events import COMMAND, EDIT, OTHER

_KINDS = dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), EDIT) | dict.fromkeys(
    ("Bash", "PowerShell"), COMMAND
)


def kind_of(tool_name: str) -> str:
    return _KINDS.get(tool_name, OTHER)
