"""Turn the network's logits for a text's windows into scores."""

import math
from collections.abc import Callable

from ...signals import CONCESSION
from ..prose import Prose
from ..scorer import Score
from .windows import windows

SOURCE = "model"
CONCESSION_WORDS = 20  # a reply gives way in its first words
SURE_MARGIN = 2.0  # how far past its threshold a logit is high confidence
HINT_MIDPOINT = -0.9  # the logit that is half a unit of evidence for drift

Logits = dict[str, float]


class ModelScorer:
    """Reads every window of a passage. A signal's logit is the highest of them."""

    def __init__(self, logits_of: Callable[[str], Logits], thresholds: dict[str, float]) -> None:
        self.logits_of = logits_of
        self._thresholds = thresholds

    def scores(self, prose: Prose, wanted: frozenset[str]) -> list[Score]:
        """A signal's score is 0.5 at its threshold. Text that is not English gets none."""
        return self.scores_from(list(map(self.logits_of, self.windows(prose, wanted))), wanted)

    def through(self, logits_of: Callable[[str], Logits]) -> "ModelScorer":
        """This scorer, with another way of getting a window's logits."""
        return ModelScorer(logits_of, self._thresholds)

    def windows(self, prose: Prose, wanted: frozenset[str]) -> list[str]:
        """What there is to read, the likeliest to be personal first."""
        if wanted.isdisjoint(self._thresholds):
            return []
        if CONCESSION in wanted:
            return windows(" ".join(prose.text.split()[:CONCESSION_WORDS]))
        return windows(prose.text)

    def scores_from(self, read: list[Logits], wanted: frozenset[str]) -> list[Score]:
        """The scores that some or all of the windows give."""
        return [
            _score(name, max(each[name] for each in read), threshold)
            for name, threshold in self._thresholds.items()
            if read and name in wanted
        ]


def _score(signal: str, logit: float, threshold: float) -> Score:
    return Score(
        signal,
        _sigmoid(logit - threshold),
        SOURCE,
        hint=_sigmoid(logit - HINT_MIDPOINT),
        is_sure=logit >= threshold + SURE_MARGIN,
    )


def _sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2
