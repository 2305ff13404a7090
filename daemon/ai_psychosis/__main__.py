"""The entry point of ai-psychosisd."""

import os
import sys

_STATUSLINE_IN = ["statusline", "--data-dir"]


def main() -> None:
    """Run a command. Output that cannot be written gets one line, or none if no one is reading."""
    os.umask(0o077)
    try:
        try:
            _run(sys.argv[1:])
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
        if not isinstance(error, BrokenPipeError):
            sys.exit(f"ai-psychosisd: The output could not be written: {error.strerror}.")


def _run(arguments: list[str]) -> None:
    # The status line is redrawn all the time, and cannot wait for Typer to load.
    if arguments == ["statusline"] or (len(arguments) == 3 and arguments[:2] == _STATUSLINE_IN):
        from .hook.statusline import segment

        print(segment(*arguments[2:]))
    else:
        from .cli.app import run

        run()


if __name__ == "__main__":
    main()
