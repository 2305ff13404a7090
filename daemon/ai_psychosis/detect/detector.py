"""Add the evidence up into signals."""

import os
from collections.abc import Sequence

from msgspec import Struct

from . import pack, prose, signals
from .evidence import Evidence, Index
from .prose import Piece, Prose
from .words import Rewrites, Words

PACKS_DIR = os.path.join(os.path.dirname(__file__), "packs")
REPLY_OPENING_CHARS = 400
BARE_MAX_OTHER_WORDS = 6  # with more to say than this, pushback has brought something new

_REPLY = frozenset(signals.REPLY_FLAGS)
_PROMPT = signals.ALL - _REPLY
_CRISIS = frozenset({"crisis"})


class Analysis(Struct, frozen=True):
    flags: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    user_info: str | None = None
    bare_pushback: bool = False
    truncated: bool = False


class Match(Struct, frozen=True):
    signal: str
    rule: str
    weight: int
    words: str


class Explanation(Struct, frozen=True):
    analysis: Analysis
    matches: list[Match]
    set_aside: list[Piece]


class Detector:
    """The built-in packs, and the person's own as (name, text). Any string is safe to analyse."""

    def __init__(self, own_packs: Sequence[tuple[str, str]] = ()) -> None:
        built_in = {}
        self._rewrites: Rewrites = {}
        for name in sorted(os.listdir(PACKS_DIR)):
            if name.endswith(".pack"):
                with open(os.path.join(PACKS_DIR, name), encoding="utf-8") as file:
                    built_in[name] = pack.read(name, file.read())
                self._rewrites |= built_in[name].rewrites
        own = [pack.read_own(*source, built_in["en.pack"], self._rewrites) for source in own_packs]
        self.packs = [*built_in.values(), *own]
        self.problems = [problem for each in own for problem in each.problems]
        self._indexes = [Index(each) for each in self.packs]

    def prompt(self, text: str) -> Analysis:
        return self._prompt(prose.extract(text))[0]

    def reply(self, text: str) -> Analysis:
        return self._reply(_opening(text))[0]

    def explain(self, text: str, *, reply: bool = False) -> Explanation:
        found = _opening(text) if reply else prose.extract(text)
        analysis, evidence = self._reply(found) if reply else self._prompt(found)
        matches = [Match(e.rule.signal, e.rule.id, e.weight, e.words()) for e in evidence]
        return Explanation(analysis, matches, found.set_aside)

    def _search(self, text: str, wanted: frozenset[str]) -> list[Evidence]:
        words = Words(text, self._rewrites)
        if not words.row:
            return []
        return [found for index in self._indexes for found in index.search(words, wanted)]

    def _reply(self, found: Prose) -> tuple[Analysis, list[Evidence]]:
        evidence = self._search(found.text, _REPLY)
        raised = _raised(evidence)
        return Analysis(tuple(flag for flag in signals.REPLY_FLAGS if flag in raised)), evidence

    def _prompt(self, found: Prose) -> tuple[Analysis, list[Evidence]]:
        evidence = self._search(found.text, _PROMPT)
        raised = _raised(evidence)
        is_bare = "pushback" in raised and signals.REASON not in raised and _bare(evidence, found)
        # Dictated text arrives as a paste, so crisis reads the prose in those too.
        pasted = [piece.text for piece in found.set_aside if piece.kind == "pasted"]
        if pasted and "crisis" not in raised:
            dictated = self._search(prose.extract("\n\n".join(pasted)).text, _CRISIS)
            evidence += dictated
            raised |= _raised(dictated)
        analysis = Analysis(
            flags=tuple(flag for flag in signals.FLAGS if flag in raised),
            domains=tuple(domain for domain in signals.DOMAINS if domain in raised),
            user_info=next((name for name in signals.USER_INFO if name in raised), None),
            bare_pushback=is_bare,
            truncated=found.truncated,
        )
        return analysis, evidence


def _opening(reply: str) -> Prose:
    return prose.extract(reply.lstrip("#*_ \n")[:REPLY_OPENING_CHARS].replace("*", ""))


def _raised(evidence: list[Evidence]) -> set[str]:
    scores: dict[str, int] = {}
    for found in evidence:
        scores[found.rule.signal] = scores.get(found.rule.signal, 0) + found.weight
    work, life = scores.pop(signals.WORK, 0), scores.pop(signals.LIFE, 0)
    for signal in scores.keys() & signals.MOST_FROM_LIFE:
        scores[signal] += min(life - work, signals.MOST_FROM_LIFE[signal])
    return {signal for signal, score in scores.items() if score >= signals.THRESHOLD}


def _bare(evidence: list[Evidence], found: Prose) -> bool:
    """Whether the prompt holds next to nothing but its pushback."""
    if any(piece.kind != "quoted" for piece in found.set_aside):
        return False
    pushback = [each for each in evidence if each.rule.signal == "pushback"]
    matcher = pushback[0].matcher
    other = matcher.words.any_word & ~matcher.starts("@filler")
    for each in pushback:
        other &= ~sum(1 << position for position in each.span())
    return other.bit_count() <= BARE_MAX_OTHER_WORDS
