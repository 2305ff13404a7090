"""Find which of a pack's rules hold in a text."""

from functools import cached_property

from msgspec import Struct

from .pack import Pack, Rule
from .pattern import MARKS, MAX_GAP, NEGATION, Matcher
from .words import Words, first_of, last_of

BRIDGE_WORDS = 4  # "I do not really think that I am tired"
MAX_MATCH_WORDS = 3 * MAX_GAP

_Entry = tuple[Rule, list[str], list[str]]  # a rule, a pattern, and its required elements


class Evidence(Struct, frozen=True):
    """A rule that holds in a text, by the pattern `elements`, whose matches stop at `ends`."""

    rule: Rule
    weight: int
    elements: list[str]
    ends: int
    matcher: Matcher

    def span(self) -> range:
        """The positions of the first match."""
        end = first_of(self.ends)
        for start in reversed(range(max(0, end - MAX_MATCH_WORDS), end)):
            if self.matcher.ends(self.elements, 1 << start) & (1 << end):
                return range(start, end)
        return range(end - 1, end)

    def words(self) -> str:
        return " ".join(self.matcher.words.row[position] for position in self.span())


class Index:
    """A pack's patterns by trigger, so that a text runs only those that could match."""

    def __init__(self, pack: Pack) -> None:
        self._pack, self._vocabulary = pack, pack.vocabulary

    @cached_property
    def _triggers(self) -> list[tuple[frozenset[str], list[_Entry]]]:
        """Worked out on first use: most texts need few of the languages."""
        by_trigger: dict[str, list[_Entry]] = {}
        for rule in self._pack.rules:
            for elements in rule.patterns:
                required = [each for each in elements if each[0] not in MARKS]
                entries = by_trigger.setdefault(_trigger(required, self._pack.common), [])
                entries.append((rule, elements, required))
        return [(self._vocabulary[each], group) for each, group in by_trigger.items()]

    def search(self, words: Words, wanted: frozenset[str]) -> list[Evidence]:
        """The rules for the `wanted` signals that hold."""
        if self._pack.needs and self._pack.needs.isdisjoint(words.at):
            return []
        matcher = Matcher(words, self._vocabulary)
        is_absent, terms_of = matcher.present.isdisjoint, self._vocabulary.__getitem__
        candidates = [
            (rule, elements)
            for terms, group in self._triggers
            if not is_absent(terms)
            for rule, elements, required in group
            if rule.signal in wanted and not any(map(is_absent, map(terms_of, required)))
        ]
        asserted = _asserted(matcher)
        found: dict[str, Evidence] = {}
        ends_by_rule: dict[str, int] = {}
        for rule, elements in candidates:
            if rule.id in found and rule.most == 1:
                continue
            ends = matcher.ends(elements, words.everywhere if rule.anywhere else asserted)
            if ends and (ends := _in_context(rule, ends, matcher)):
                all_ends = ends_by_rule[rule.id] = ends_by_rule.get(rule.id, 0) | ends
                weight = rule.weight * _different(all_ends, words, rule.most)
                found[rule.id] = Evidence(rule, weight, elements, ends, matcher)
        return list(found.values())


def _trigger(required: list[str], common: set[str]) -> str:
    """The last element, passing over those that nearly every text has."""
    for element in reversed(required):
        if element not in common:
            return element
    return required[-1]


def _asserted(matcher: Matcher) -> int:
    """The positions that the words just before them neither deny nor make hypothetical."""
    words = matcher.words
    within_clause = words.any_word & ~words.clause_starts
    after = matcher.ends([NEGATION], words.everywhere) | matcher.ends(["@unreal"], words.everywhere)
    doubted = matcher.reach(after, BRIDGE_WORDS, within_clause & matcher.starts("@bridge"))
    return words.everywhere & ~(doubted & within_clause)


def _in_context(rule: Rule, ends: int, matcher: Matcher) -> int:
    for element in rule.near:
        ends &= matcher.words.sentences_with(matcher.starts(element))
    for element in rule.unless:
        ends &= ~matcher.words.sentences_with(matcher.starts(element))
    return ends


def _different(ends: int, words: Words, most: int) -> int:
    """How many different words the matches end on, up to `most`. Repetition is no new evidence."""
    count = 0
    while ends and count < most:
        end = last_of(ends)
        after_the_same_word = words.at.get(words.row[end - 1], 0) << 1
        ends &= ~(after_the_same_word | (1 << end))
        count += 1
    return count
