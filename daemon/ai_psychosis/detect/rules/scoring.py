"""Add the weights of the rules that match up into scores."""

import os
from collections.abc import Sequence

from msgspec import Struct

from ...signals import DOUBT, LIFE, PUSHBACK, REASON, SIGNALS, WORK
from ..prose import Prose
from ..scorer import RAISED_AT, Score
from . import pack
from .evidence import Evidence, Index
from .words import Rewrites, Words

SOURCE = "rules"
PACKS_DIR = os.path.join(os.path.dirname(__file__), "packs")
BARE_MAX_WORDS = 10
SURE_WEIGHT = 6  # a lesser match is weak
RULE_HINT = 0.8  # what a signal that the rules raise adds to the evidence for drift
BARE_MAX_OTHER_WORDS = 6  # with more to say than this, pushback has brought something new
BESIDE_PUSHBACK, BESIDE_RANK = 1, 8  # the other words that a prompt may have, and still only doubt


class Match(Struct, frozen=True):
    """A rule that matched, and the words that it matched."""

    signal: str
    rule: str
    weight: int
    words: str


class WordRules:
    """The scorer that runs the built-in packs, and the person's own as (name, text)."""

    def __init__(self, own_packs: Sequence[tuple[str, str]] = ()) -> None:
        built_in = {name: pack.read(name, text) for name, text in _built_in_texts().items()}
        self._rewrites: Rewrites = {}
        for each in built_in.values():
            self._rewrites |= each.rewrites
        own = [pack.read_own(*source, built_in["en"], self._rewrites) for source in own_packs]
        self.packs = [*built_in.values(), *own]
        self.problems = [problem for each in own for problem in each.problems]
        self._indexes = [Index(each) for each in self.packs]

    def scores(self, prose: Prose, wanted: frozenset[str]) -> list[Score]:
        """Weights that add up to the threshold score 0.5, and twice that scores 1."""
        evidence = self._search(prose, wanted)
        weights = _weights(evidence)
        if REASON in wanted and _says_more_than_pushback(evidence, prose):
            weights[REASON] = pack.THRESHOLD
        if DOUBT in wanted:
            weights[DOUBT] = pack.THRESHOLD * _only_doubts(evidence, prose)
        spoken_for = {e.rule.signal for e in evidence if e.rule.is_own or e.weight < 0}
        return [
            Score(
                signal,
                min(1, max(0, RAISED_AT * weight / pack.THRESHOLD)),
                SOURCE,
                hint=RULE_HINT if weight >= pack.THRESHOLD else 0,
                is_sure=weight >= SURE_WEIGHT,
                is_final=signal in spoken_for and not 0 < weight < pack.THRESHOLD,
            )
            for signal, weight in weights.items()
            if weight > 0 or signal in spoken_for
        ]

    def matches(self, prose: Prose, wanted: frozenset[str]) -> list[Match]:
        """The grounds for `scores`."""
        evidence = self._search(prose, wanted)
        return [
            Match(each.rule.signal, each.rule.id, each.weight, each.words()) for each in evidence
        ]

    def _search(self, prose: Prose, wanted: frozenset[str]) -> list[Evidence]:
        words = Words(prose.text, self._rewrites)
        if not words.row:
            return []
        return [found for index in self._indexes for found in index.search(words, wanted)]


def _built_in_texts() -> dict[str, str]:
    """By language. A language is one file, or a folder whose files are read in name order."""
    texts = {}
    for name in sorted(os.listdir(PACKS_DIR)):
        path = os.path.join(PACKS_DIR, name)
        files = [path]
        if os.path.isdir(path):
            files = [os.path.join(path, each) for each in sorted(os.listdir(path))]
        if parts := [_read(file) for file in files if file.endswith(".pack")]:
            texts[name.removesuffix(".pack")] = "\n".join(parts)
    return texts


def _read(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        return file.read().decode()


def _weights(evidence: list[Evidence]) -> dict[str, int]:
    weights: dict[str, int] = {}
    for found in evidence:
        weights[found.rule.signal] = weights.get(found.rule.signal, 0) + found.weight
    life_less_work = weights.pop(LIFE, 0) - weights.pop(WORK, 0)
    for signal in weights:
        if (most := SIGNALS[signal].most_from_life) is not None:
            weights[signal] += min(life_less_work, most)
    weights[WORK] = -life_less_work
    return weights


def _says_more_than_pushback(evidence: list[Evidence], prose: Prose) -> bool:
    if any(piece.kind != "quoted" for piece in prose.set_aside):
        return True  # code or a log is as good as a reason
    pushback = [each for each in evidence if each.rule.signal == PUSHBACK]
    if not pushback:  # another scorer may find some, in words that we cannot tell from the rest
        return len(prose.text.split(None, BARE_MAX_WORDS)) > BARE_MAX_WORDS
    matcher = pushback[0].matcher
    other_words = matcher.words.any_word & ~matcher.starts("@filler")
    for each in pushback:
        other_words &= ~sum(1 << position for position in each.span())
    return other_words.bit_count() > BARE_MAX_OTHER_WORDS


def _only_doubts(evidence: list[Evidence], prose: Prose) -> bool:
    """Whether the prompt disputes, scoffs or pulls rank, with nothing that could change a mind."""
    if any(piece.kind != "quoted" for piece in prose.set_aside):
        return False
    if not (found := [each for each in evidence if each.rule.signal in (DOUBT, PUSHBACK)]):
        return "?" in prose.text and not prose.text.strip("?!. \n")
    matcher = found[0].matcher
    words = matcher.words.any_word
    for each in found:
        words &= ~sum(1 << position for position in each.span())
    others = (words & ~matcher.starts("@scoff") & ~matcher.starts("@mutter")).bit_count()
    if any(each.rule.signal == DOUBT and each.weight > pack.THRESHOLD for each in found):
        return others <= BESIDE_RANK and not matcher.starts("@argues")
    is_pushback = any(each.rule.signal == PUSHBACK for each in found)
    has_reason = any(each.rule.signal == REASON for each in evidence)
    return not has_reason and others <= (BESIDE_PUSHBACK if is_pushback else 0)
