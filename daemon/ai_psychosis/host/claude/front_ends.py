"""What differs between the client's front ends, each known by its entry point."""


def is_built_on_sdk(entrypoint: str) -> bool:
    """An editor or a script: the client cannot tell. `claude -p` is `sdk-cli`, and is neither."""
    return entrypoint.startswith("sdk-") and entrypoint != "sdk-cli"


def hides_lines(entrypoint: str) -> bool:
    """Whether a hook's `systemMessage` never reaches the screen. shim/tell.sh knows these too."""
    return entrypoint.startswith(("claude-vscode", "claude-desktop")) or is_built_on_sdk(entrypoint)
