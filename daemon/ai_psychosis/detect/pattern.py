"""The pattern language of the packs, as docs/packs.md describes it."""

from .words import Words

MAX_GAP = 12
MAX_ELEMENTS = 16
MAX_CLASS_DEPTH = 8
NEGATION = "@negation"
_SYMBOLS = ("^", "$", "?", "<<", "*")


class PatternError(ValueError):
    pass


class Choice:
    """The words and phrases that one element accepts."""

    __slots__ = ("firsts", "phrases", "singles")

    def __init__(self, terms: set[str]) -> None:
        self.singles = terms
        self.phrases: dict[str, list[list[str]]] = {}
        for term in [term for term in terms if "_" in term]:
            first, *rest = term.split("_")
            self.phrases.setdefault(first, []).append(rest)
        self.firsts = terms.union(self.phrases) if self.phrases else terms


class Vocabulary:
    """A pack's word classes. They are expanded on first use, as a cold hook needs few of them."""

    def __init__(self, classes: dict[str, str]) -> None:
        self.classes = classes
        self._choices: dict[str, Choice] = {}

    def choice(self, element: str, depth: int = 0) -> Choice:
        if element not in self._choices:
            self._choices[element] = Choice(self._terms(element, depth))
        return self._choices[element]

    def _terms(self, element: str, depth: int) -> set[str]:
        if element[:1] == "@" and "|" not in element:
            if element[1:] not in self.classes:
                raise PatternError(f"there is no class {element}")
            if depth > MAX_CLASS_DEPTH:
                raise PatternError(f"{element} is nested too deeply, or contains itself")
            written = self.classes[element[1:]].split()
        else:
            written = element.split("|")
        terms = set(written)
        for term in written:
            if term[-1:] == "+":
                terms.update((term[:-1], term[:-1] + "s"))
            elif term[:1] == "@":
                terms |= self.choice(term, depth + 1).singles
        return terms


def is_required(element: str) -> bool:
    return element[0] not in "[!~" and element not in _SYMBOLS


def check(pattern: list[str], vocabulary: Vocabulary) -> None:
    """Raise PatternError unless the pattern is well formed and its cost is bounded."""
    if len(pattern) > MAX_ELEMENTS:
        raise PatternError(f"a pattern has at most {MAX_ELEMENTS} elements")
    if not any(map(is_required, pattern)):
        raise PatternError("a pattern needs a word that must occur")
    for element in pattern:
        if element[0] == "~":
            if element[1:] not in map(str, range(1, MAX_GAP + 1)):
                raise PatternError(f"a gap is ~1 to ~{MAX_GAP}, not {element}")
        elif element not in _SYMBOLS:
            is_optional = element[0] == "[" and element[-1] == "]"
            bare = element[1:-1] if is_optional else element.removeprefix("!<").removeprefix("!")
            for term in vocabulary.choice(bare).singles:
                if not all(map(str.isalnum, term.removeprefix("@").removesuffix("+").split("_"))):
                    raise PatternError(f"{element} is not made of words (no regular expressions)")


class Matcher:
    """Runs one pack's patterns over one text."""

    def __init__(self, words: Words, vocabulary: Vocabulary) -> None:
        self.words = words
        self._vocabulary = vocabulary
        self._present = set(words.at)
        self._starts: dict[str, dict[int, int]] = {}
        self._passable = words.any_word & ~self.starts(NEGATION)

    def ends(self, pattern: list[str], starts: int) -> int:
        """Where the matches end that begin at one of `starts`."""
        for element in pattern:
            starts = self._advance(element, starts)
            if not starts:
                break
        return starts

    def starts(self, element: str) -> int:
        found = 0
        for positions in self._starts_by_length(element).values():
            found |= positions
        return found

    def reach(self, positions: int, words: int, passable: int) -> int:
        """`positions`, and all that lie up to `words` passable words after one of them."""
        frontier = positions
        for _ in range(words):
            frontier = (frontier & passable) << 1
            positions |= frontier
        return positions

    def _advance(self, element: str, here: int) -> int:
        mark, words = element[0], self.words
        if mark == "@" or mark.isalnum():
            return self._past(element, here)
        if mark == "~":
            return self.reach(here, int(element[1:]), self._passable)
        if mark == "[":
            return here | self._past(element[1:-1], here)
        if element.startswith("!<"):
            return here & ~(self._past(element[2:], words.everywhere) & ~words.clause_starts)
        if mark == "!":
            return here & ~(self.starts(element[1:]) & ~words.clause_starts)
        if mark == "^":
            return here & words.clause_starts
        if mark == "$":
            return here & words.clause_ends
        if mark == "?":
            return here & words.question_ends
        return (here & words.any_word) << 1 if mark == "*" else here & 1

    def _past(self, element: str, here: int) -> int:
        past = 0
        for length, positions in self._starts_by_length(element).items():
            past |= (here & positions) << length
        return past

    def _starts_by_length(self, element: str) -> dict[int, int]:
        if element in self._starts:
            return self._starts[element]
        found = self._starts[element] = {}
        choice, at = self._vocabulary.choice(element), self.words.at
        for word in choice.firsts & self._present:
            if word in choice.singles:
                found[1] = found.get(1, 0) | at[word]
            for rest in choice.phrases.get(word, ()):
                positions = at[word]
                for distance, follower in enumerate(rest, 1):
                    positions &= at.get(follower, 0) >> distance
                if positions:
                    found[len(rest) + 1] = found.get(len(rest) + 1, 0) | positions
        return found
