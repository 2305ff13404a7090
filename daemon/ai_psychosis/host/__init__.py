"""All that knows Claude Code's formats and folders."""
