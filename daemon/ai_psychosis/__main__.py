"""The entry point of ai-psychosisd."""

import os
import sys


def main() -> None:
    os.umask(0o077)
    arguments = sys.argv[1:]
    # The status line is redrawn all the time, and cannot wait for Typer to load.
    if arguments == ["statusline"] or (len(arguments) == 3 and arguments[:2] == _STATUSLINE_IN):
        from .hook.statusline import segment

        print(segment(*arguments[2:]))
        return
    from .cli.app import run

    run()


_STATUSLINE_IN = ["statusline", "--data-dir"]

if __name__ == "__main__":
    main()
