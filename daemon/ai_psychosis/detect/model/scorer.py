"""Turn the network's logits for a text's windows into scores."""

import math
from collections.abc import Callable

from ...signals import CONCESSION
from .. import language
from ..prose import Prose
from ..scorer import Score
from .release import Thresholds
from .windows import windows, words_of

SOURCE = "model"
CONCESSION_WORDS = 20  # a reply gives way in its first words
SURE_MARGIN = 2.0  # how far past its threshold a logit is high confidence

Logits = dict[str, float]


class ModelScorer:
    """Reads every window of a passage. A signal's logit is the highest of them."""

    def __init__(
        self, logits_of: Callable[[str], Logits], thresholds: Thresholds, any_language: bool = False
    ) -> None:
        self.logits_of = logits_of
        self._thresholds = thresholds
        self.any_language = any_language

    def scores(self, prose: Prose, wanted: frozenset[str]) -> list[Score]:
        """A signal's score is 0.5 at its threshold. Text that it cannot read gets none."""
        return self.scores_from(list(map(self.logits_of, self.windows(prose, wanted))), wanted)

    def through(self, logits_of: Callable[[str], Logits]) -> "ModelScorer":
        """This scorer, with another way of getting a window's logits."""
        return ModelScorer(logits_of, self._thresholds, self.any_language)

    def windows(self, prose: Prose, wanted: frozenset[str]) -> list[str]:
        """What there is to read, the likeliest to be personal first."""
        if wanted.isdisjoint(self._thresholds.signals):
            return []
        text = (
            "".join(words_of(prose.text)[:CONCESSION_WORDS]) if CONCESSION in wanted else prose.text
        )
        return windows(text, any_language=self.any_language)

    def scores_from(self, read: list[Logits], wanted: frozenset[str]) -> list[Score]:
        """The scores that some or all of the windows give."""
        names = [name for name in self._thresholds.signals if read and name in wanted]
        return [self._score(name, max(each[name] for each in read), len(read)) for name in names]

    def _score(self, signal: str, logit: float, among: int) -> Score:
        threshold = self._thresholds.signals[signal]
        return Score(
            signal,
            _sigmoid(logit - threshold),
            SOURCE,
            # A long text has more chances of a stray high score, so its odds are shared out.
            hint=_sigmoid(logit - self._thresholds.remark - math.log(among)),
            is_sure=logit >= threshold + SURE_MARGIN,
        )


def levelled(logits_of: Callable[[str], Logits], thresholds: Thresholds) -> Callable[[str], Logits]:
    """Logits to which one threshold applies, whatever the window's language."""
    if not thresholds.foreign:
        return logits_of

    def read(window: str) -> Logits:
        logits = logits_of(window)
        if not language.is_foreign(window):
            return logits
        return {name: logit - thresholds.foreign.get(name, 0) for name, logit in logits.items()}

    return read


def _sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2
