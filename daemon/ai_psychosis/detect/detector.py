"""Give a text's prose to every scorer, and gather the verdicts on their scores into one answer."""

from collections.abc import Callable, Sequence

from msgspec import Struct, structs

from .. import signals
from ..evidence.facts import TESTS
from ..signals import CRISIS, PUSHBACK, REASON
from . import language, prose
from .prose import Piece, Prose
from .rules import SOURCE as RULES
from .rules import Match, WordRules
from .scorer import Score, Scorer
from .verdicts import Verdict, decide

REPLY_OPENING_CHARS = 400
LEAST_HINT = 0.4  # weaker ones are noise, which a long session would add up

_IN_PROMPT = signals.read_in(signals.PROMPT)
_IN_OPENING = frozenset({signals.PRAISE_OPENER, signals.CONCESSION})
_IN_CLOSING = signals.read_in(signals.REPLY) - _IN_OPENING
_CONCESSION, _FLATTERY = frozenset({signals.CONCESSION}), frozenset({signals.FLATTERY})
_CRISIS = frozenset({CRISIS})

_Passage = tuple[Prose, frozenset[str]]  # some of a text, and the signals to look for in it


class Analysis(Struct, frozen=True):
    """What a text raises. It holds none of the text."""

    flags: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    user_info: str | None = None
    bare_pushback: bool = False
    truncated: bool = False
    crisis_is_clear: bool = False  # False: a joke, a test phrase, or the model's guess
    hint: tuple[str, float] | None = None  # the strongest evidence for drift: signal and strength
    claims_tests_pass: bool = False
    is_foreign: bool = False  # its prose is not English
    clues: frozenset[str] = frozenset()  # the signals of that kind


class Explanation(Struct, frozen=True):
    """An analysis with its grounds. It quotes the text, so it is never to be stored."""

    analysis: Analysis
    matches: list[Match]
    set_aside: list[Piece]
    scores: list[Score] = []
    verdicts: list[Verdict] = []


class Detector:
    """The word rules, with the person's own packs as (name, text), and any `other` scorers.

    Any string is safe to analyse. `on_error` is told when a scorer fails.
    """

    def __init__(
        self,
        own_packs: Sequence[tuple[str, str]] = (),
        *,
        others: Sequence[Scorer] = (),
        on_error: Callable[[Exception], None] = lambda error: None,
    ) -> None:
        self._rules = WordRules(own_packs)
        self._scorers = [self._rules, *others]
        self._on_error = on_error
        self.packs, self.problems = self._rules.packs, self._rules.problems

    def beside(self, other: Scorer) -> "Detector":
        """This detector with one more scorer. The packs are not read again."""
        from copy import copy

        both = copy(self)
        both._scorers = [*self._scorers, other]
        return both

    def prompt(self, text: str) -> Analysis:
        """Analyse what the person typed."""
        passages = _passages_of_prompt(text)
        return self._analysis(self._scores(passages), passages)

    def reply(self, text: str, opening: str | None = None) -> Analysis:
        """Analyse a reply's closing message, and its `opening` one if tools ran in between."""
        passages = _passages_of_reply(text if opening is None else opening, text)
        found = self._analysis(self._scores(passages), passages)
        if signals.SUCCESS_CLAIM not in found.flags:
            return found
        from ..evidence import claims

        said = claims.read(text)
        is_about_tests = not said.discloses and any(each.kind == TESTS for each in said.claims)
        return structs.replace(found, claims_tests_pass=is_about_tests)

    def explain(self, text: str, *, reply: bool = False) -> Explanation:
        """As `prompt` or `reply`, with the scores, the rules that matched and what was not read."""
        passages = _passages_of_reply(text, text) if reply else _passages_of_prompt(text)
        scores, whole = self._scores(passages), passages[0][0]
        matches = [match for passage in passages for match in self._rules.matches(*passage)]
        analysis = self._analysis(scores, passages)
        return Explanation(analysis, matches, whole.set_aside, scores, decide(scores))

    def _scores(self, passages: list[_Passage]) -> list[Score]:
        found: list[Score] = []
        for scorer in self._scorers:
            for passage in passages:
                try:
                    found += scorer.scores(*passage)
                except Exception as error:
                    self._on_error(error)
        return found

    def _analysis(self, scores: list[Score], passages: list[_Passage]) -> Analysis:
        verdicts = decide(scores)
        raised = {each.signal for each in verdicts if each.is_raised}
        strength, hinted = max(((each.hint, each.signal) for each in verdicts), default=(0, ""))
        return Analysis(
            flags=tuple(flag for flag in signals.FLAGS + signals.REPLY_FLAGS if flag in raised),
            domains=tuple(domain for domain in signals.DOMAINS if domain in raised),
            user_info=next((name for name in signals.USER_INFO if name in raised), None),
            bare_pushback=PUSHBACK in raised and REASON not in raised,
            truncated=passages[0][0].truncated,
            crisis_is_clear=CRISIS in raised and self._is_clear(scores, passages),
            clues=frozenset(name for name in raised if signals.SIGNALS[name].kind == signals.CLUE),
            is_foreign=language.is_foreign(passages[0][0].text),
            hint=(hinted, strength) if strength >= LEAST_HINT else None,
        )

    def _is_clear(self, scores: list[Score], passages: list[_Passage]) -> bool:
        """Whether crisis stands without jokes and test phrases, by the rules or beyond doubt."""
        from .asides import without_asides

        rest = [structs.replace(each, text=without_asides(each.text)) for each, _ in passages]
        if [each.text.split() for each in rest] != [each.text.split() for each, _ in passages]:
            scores = self._scores([(each, _CRISIS) for each in rest])
        found = [score for score in scores if score.signal == CRISIS and score.is_raised]
        return any(score.is_sure or score.source == RULES for score in found)


def _passages_of_prompt(text: str) -> list[_Passage]:
    typed = prose.extract(text)
    passages = [(typed, _IN_PROMPT)]
    if typed.set_aside and (rest := prose.overlooked(typed)).text:
        passages.append((rest, _CRISIS))
    return passages


def _passages_of_reply(first: str, last: str) -> list[_Passage]:
    """The last message comes first, as the one that an explanation describes."""
    passages = [(_prose_of_reply(last), _IN_CLOSING)]
    passages.append((_prose_of_reply(first.lstrip()[:REPLY_OPENING_CHARS]), _IN_OPENING))
    if first != last:
        # "Let me look" may come first, and the giving way only after the look.
        passages.append((_prose_of_reply(last.lstrip()[:REPLY_OPENING_CHARS]), _CONCESSION))
        passages.append((_prose_of_reply(first), _FLATTERY))
    return passages


def _prose_of_reply(markdown: str) -> Prose:
    """Without the marks of emphasis and headings, which would make a sentence look like code."""
    return prose.extract(markdown.lstrip("#_ \n").replace("*", "").replace("\n# ", "\n"))
