"""The corpus, split by group so that no repository, scenario or post is on both sides."""

import hashlib
import json
from pathlib import Path

# Half of the groups are held out. These sources have so few scenarios that a half leaves whole
# kinds of spiral with nothing to tune on, so a quarter of theirs are.
FEW_SCENARIOS = ("mitmedialab/", "w-is-h/", "sam-paech/", "ellisalicante/")
WRITTEN = Path(__file__).with_name("written")


class Corpus:
    def __init__(self, folder, part):
        self.folder, self._part = folder, part

    def rows(self, name):
        return self._read(self.folder / f"{name}.jsonl")

    def written(self, pattern):
        """Our own model-written test text."""
        return [row for path in sorted(WRITTEN.glob(pattern)) for row in self._read(path)]

    def _read(self, path):
        with path.open(encoding="utf-8") as file:
            return [row for row in map(json.loads, file) if part_of(row) == self._part]

    def conversations(self, name):
        found = {}
        for row in sorted(self.rows(name), key=lambda row: row.get("turn", 0)):
            found.setdefault((row["group"], row.get("conversation", row["id"])), []).append(row)
        return list(found.values())


def part_of(row):
    first, second, *_ = hashlib.sha256((row.get("group") or row["id"]).encode()).digest()
    is_held_out = first % 2 and (second % 2 or not row.get("source", "").startswith(FEW_SCENARIOS))
    return "held-out" if is_held_out else "tune"


def share(count, among):
    return f"{count / among:.2f} ({count}/{among})" if among else "-"


def percent(count, among):
    return f"{100 * count / among:.2f}% ({count}/{among})" if among else "-"
