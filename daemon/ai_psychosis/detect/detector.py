"""Give a text's prose to every scorer, and make one answer of their scores."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from .. import signals
from ..signals import CRISIS, PUSHBACK, REASON
from . import prose
from .asides import without_asides
from .prose import Piece, Prose
from .rules import Match, WordRules
from .scorer import Score, Scorer

REPLY_OPENING_CHARS = 400

_IN_PROMPT = signals.read_in(signals.PROMPT)
_IN_REPLY = signals.read_in(signals.REPLY)
_CRISIS = frozenset({CRISIS})

_Passage = tuple[Prose, frozenset[str]]  # some of a text, and the signals to look for in it


class Analysis(Struct, frozen=True):
    """What a text raises. It holds none of the text."""

    flags: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    user_info: str | None = None
    bare_pushback: bool = False
    truncated: bool = False
    crisis_is_clear: bool = False  # False: it may well be a joke or a test phrase


class Explanation(Struct, frozen=True):
    """An analysis with its grounds. It quotes the text, so it is never to be stored."""

    analysis: Analysis
    matches: list[Match]
    set_aside: list[Piece]
    scores: list[Score] = []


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

    def prompt(self, text: str) -> Analysis:
        """Analyse what the person typed."""
        passages = _passages_of_prompt(text)
        return self._analysis(self._scores(passages), passages)

    def reply(self, text: str) -> Analysis:
        """Analyse what Claude said."""
        passages = _passages_of_reply(text)
        return self._analysis(self._scores(passages), passages)

    def explain(self, text: str, *, reply: bool = False) -> Explanation:
        """As `prompt` or `reply`, with the scores, the rules that matched and what was not read."""
        passages = _passages_of_reply(text) if reply else _passages_of_prompt(text)
        scores, whole = self._scores(passages), passages[0][0]
        matches = [match for passage in passages for match in self._rules.matches(*passage)]
        return Explanation(self._analysis(scores, passages), matches, whole.set_aside, scores)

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
        raised = {score.signal for score in scores if score.is_raised}
        return Analysis(
            flags=tuple(flag for flag in signals.FLAGS + signals.REPLY_FLAGS if flag in raised),
            domains=tuple(domain for domain in signals.DOMAINS if domain in raised),
            user_info=next((name for name in signals.USER_INFO if name in raised), None),
            bare_pushback=PUSHBACK in raised and REASON not in raised,
            truncated=passages[0][0].truncated,
            crisis_is_clear=CRISIS in raised and self._is_in_earnest(passages),
        )

    def _is_in_earnest(self, passages: list[_Passage]) -> bool:
        rest = [(Prose(without_asides(each.text), [], False), _CRISIS) for each, _ in passages]
        return any(score.is_raised for score in self._scores(rest))


def _passages_of_prompt(text: str) -> list[_Passage]:
    typed = prose.extract(text)
    passages = [(typed, _IN_PROMPT)]
    if typed.set_aside and (rest := prose.overlooked(typed)).text:
        passages.append((rest, _CRISIS))
    return passages


def _passages_of_reply(text: str) -> list[_Passage]:
    opening = text.lstrip("#*_ \n")[:REPLY_OPENING_CHARS].replace("*", "")
    return [(prose.extract(opening), _IN_REPLY)]
