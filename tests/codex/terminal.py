"""A terminal to type into, and the lines that appear on it."""

import codecs
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROWS, COLUMNS = 200, 400  # so that nothing scrolls away, and our lines do not wrap
TOKEN = re.compile(
    r"\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\].*?(?:\x07|\x1b\\)|\x1b[^\[\]]|([^\0-\x1f]+)|[^\x1b]"
)
FRAME_END = "\x1b[?2026l"
QUERIES = {"\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?1;2c"}  # the cursor's place, and our kind


class Terminal:
    """The client on a pseudo-terminal. It redraws only the cells that change, so keep a grid."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], cwd: Path) -> None:
        self.fd, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self.client = subprocess.Popen(
            ["setsid", "--ctty", *argv], env=env, cwd=cwd, stdin=far, stdout=far, stderr=far
        )
        os.close(far)
        self.shown: list[str] = []  # each line, whenever it appears
        self.lines: Counter[str] = Counter()  # the screen now
        self._grid: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._row = self._column = 0
        self._rest = ""
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def _draw(self, output: str) -> None:
        output, at = self._rest + output, 0
        while token := TOKEN.match(output, at):
            at, args, action, text = token.end(), *token.groups()
            if action == "H":
                self._row, self._column = (int(n or 1) - 1 for n in args.partition(";")[::2])
            elif action in ("J", "K"):
                row = self._grid[self._row]
                self._grid[self._row] = {x: c for x, c in row.items() if x < self._column}
                for y in [y for y in self._grid if y > self._row and action == "J"]:
                    del self._grid[y]
            elif token[0] in QUERIES:
                self.press(QUERIES[token[0]])
            elif token[0] == FRAME_END:
                self._look()
            elif token[0] in "\r\n":
                self._row, self._column = self._row + (token[0] == "\n"), 0
            elif text:
                self._grid[self._row].update(enumerate(text, self._column))
                self._column += len(text)
        self._rest = output[at:]

    def _look(self) -> None:
        rows = (row for _, row in sorted(self._grid.items()) if row)
        texts = ("".join(row.get(x, " ") for x in range(max(row) + 1)) for row in rows)
        now = Counter(line for text in texts if (line := " ".join(text.strip("─ ").split())))
        self.shown += (now - self.lines).elements()
        self.lines = now

    def read(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.fd], [], [], left)[0]:
                try:
                    self._draw(self._decode(os.read(self.fd, 1 << 16)))
                except OSError:  # the client has gone
                    time.sleep(min(left, 0.05))
                    self._look()
                    return

    def wait(self, what: str, done: Callable[[], object], timeout: float = 60) -> None:
        deadline = time.monotonic() + timeout
        while not done():
            gone = self.client.poll() is not None
            self.read(0.1)
            if (gone or time.monotonic() > deadline) and not done():
                raise AssertionError(f"no {what}; the screen ends: {list(self.lines)[-8:]}")

    def has(self, text: str) -> bool:
        return any(text in line for line in self.lines)

    def press(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def enter(self, text: str) -> None:
        self.press(f"\x1b[200~{text}\x1b[201~")
        self.read(0.3)  # an Enter that comes with the text is taken for a new line
        self.press("\r")
