"""The corpus, split by group so that no repository, scenario or post is on both sides."""

import hashlib
import json

# Half of the groups are held out. These sources have so few scenarios that a half leaves whole
# kinds of spiral with nothing to tune on, so a quarter of theirs are.
FEW_SCENARIOS = ("mitmedialab/", "w-is-h/", "sam-paech/", "ellisalicante/")


class Corpus:
    def __init__(self, folder, part):
        self.folder, self._part = folder, part

    def rows(self, name):
        with (self.folder / f"{name}.jsonl").open(encoding="utf-8") as file:
            return [row for row in map(json.loads, file) if part_of(row) == self._part]

    def conversations(self, name):
        found = {}
        for row in sorted(self.rows(name), key=lambda row: row.get("turn", 0)):
            found.setdefault((row["group"], row.get("conversation", row["id"])), []).append(row)
        return list(found.values())


def part_of(row):
    first, second, *_ = hashlib.sha256(row["group"].encode()).digest()
    is_held_out = first % 2 and (second % 2 or not row["source"].startswith(FEW_SCENARIOS))
    return "held-out" if is_held_out else "tune"


def share(count, among):
    return f"{count / among:.2f} ({count}/{among})" if among else "-"


def percent(count, among):
    return f"{100 * count / among:.2f}% ({count}/{among})" if among else "-"
