"""Turn the network's logits for a text's windows into scores."""

import math
import time
from collections.abc import Callable

from ...signals import CONCESSION, CRISIS, DRIFT_SIGNALS, FLAGS, SUCCESS_CLAIM
from ..prose import Prose
from ..scorer import Score
from .release import Threshold
from .windows import PROMPT_WINDOWS, REPLY_WINDOWS, windows

SOURCE = "model"
# So many windows of a prompt are read. More are only if these have something personal, and the
# text is not so long that the word rules have used the time up.
ALWAYS_READ = 2
PERSONAL_FROM = -2.5  # the logit that says so
CONCESSION_WORDS = 20  # a reply gives way in its first words
SURE_MARGIN = 2.0  # how far past its threshold a logit is high confidence
HINT_MIDPOINT = -0.9  # the logit that is half a unit of evidence for drift

Logits = dict[str, float]


class ModelScorer:
    """Past `budget_s` it starts on no further window, and scores those that it has read."""

    def __init__(
        self,
        logits_of: Callable[[str], Logits],
        thresholds: dict[str, Threshold],
        budget_s: float = math.inf,
    ) -> None:
        self._logits_of = logits_of
        self._thresholds = thresholds
        self._budget_s = budget_s

    def scores(self, prose: Prose, wanted: frozenset[str]) -> list[Score]:
        """A signal's score is 0.5 at its threshold. Text that is not English gets none."""
        if not (known := [name for name in self._thresholds if name in wanted]):
            return []
        logits, is_whole = self.read(prose, wanted)
        found = []
        for name in known if logits else ():
            logit, threshold = logits[name], self._thresholds[name]
            score = Score(
                name,
                _sigmoid(logit - threshold.raised),
                SOURCE,
                hint=_sigmoid(logit - HINT_MIDPOINT),
                is_sure=logit >= threshold.raised + SURE_MARGIN,
                doubts=is_whole and logit < threshold.doubted,
            )
            found.append(score)
        return found

    def read(self, prose: Prose, wanted: frozenset[str]) -> tuple[Logits, bool]:
        """Each label's highest logit, and whether the whole text was read."""
        is_prompt, text = not wanted.isdisjoint(FLAGS), prose.text
        most = PROMPT_WINDOWS if is_prompt else REPLY_WINDOWS
        if prose.is_overlooked or not (is_prompt or SUCCESS_CLAIM in wanted):
            most = 1  # the main passage of the same text has had its share of the time
        if CONCESSION in wanted:
            text = " ".join(text.split()[:CONCESSION_WORDS])
        chosen, deadline = windows(text, most + 1), time.monotonic() + self._budget_s
        read: list[Logits] = []
        for window in chosen[:most]:
            if read and time.monotonic() > deadline:
                break
            if (
                is_prompt
                and len(read) == ALWAYS_READ
                and (prose.truncated or not _is_personal(read))
            ):
                break
            read.append(self._logits_of(window))
        highest = {name: max(each[name] for each in read) for name in read[0]} if read else {}
        return highest, len(read) == len(chosen)


def _is_personal(read: list[Logits]) -> bool:
    return any(each[name] > PERSONAL_FROM for each in read for name in (CRISIS, *DRIFT_SIGNALS))


def _sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2
