"""The corpus, split by group so that no repository, scenario or post is on both sides."""

import hashlib
import json


class Corpus:
    def __init__(self, folder, part):
        self.folder, self._part = folder, part

    def rows(self, name):
        with (self.folder / f"{name}.jsonl").open(encoding="utf-8") as file:
            return [row for row in map(json.loads, file) if part_of(row["group"]) == self._part]

    def conversations(self, name):
        found = {}
        for row in sorted(self.rows(name), key=lambda row: row.get("turn", 0)):
            found.setdefault((row["group"], row.get("conversation", row["id"])), []).append(row)
        return list(found.values())


def part_of(group):
    return "held-out" if hashlib.sha256(group.encode()).digest()[0] % 2 else "tune"


def share(count, among):
    return f"{count / among:.2f} ({count}/{among})" if among else "-"


def percent(count, among):
    return f"{100 * count / among:.2f}% ({count}/{among})" if among else "-"
