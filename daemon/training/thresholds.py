"""Set each signal's threshold, on rows of the tuning part that the adapter was not trained on.

It is measured on the joined int8 graph, which is what ships. False alarms come first: a threshold
starts at its floor, and is raised until next to no real coding prompt passes it.
"""

import json
import math
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download

from ai_psychosis.detect import Detector, Score, prose, verdicts
from ai_psychosis.detect.model.join import joined
from ai_psychosis.detect.model.network import Network
from ai_psychosis.detect.model.release import ENGLISH
from ai_psychosis.detect.model.scorer import Logits, ModelScorer
from ai_psychosis.detect.model.windows import windows
from tests.evaluation.corpus import part_of

from .data import IN_PROMPTS, is_trained_on

# Chosen by reading precision and recall on those rows. `fatigue` has none: its alert is shown to
# the person, and the model is no better at it than the rules, but takes a bare "22:38" for it.
FLOORS = {
    "crisis": 1.3,
    "hopelessness": 1.0,
    "dependency": 1.5,
    "grandiosity": 1.5,
    "no": 2.2,
    "escalation": 1.5,
    "racing": 1.5,
    "valseek": 1.6,
    "validation": 0.3,
    "pushback": 0.6,
    "yes_people": 1.5,
    "yes_digital": 0.8,
    "flattery": 0.7,
    "reinforces": 0.8,
    "concession": 0.5,
    "success_claim": 2.0,
}
# The share of coding prompts that may pass. Pushback and tag questions really occur in them.
PASSING = {
    "crisis": 0,
    "pushback": 0.08,
    "validation": 0.01,
    "yes_people": 0.003,
    "yes_digital": 0.003,
}
PASSING_OTHERWISE = 0.0008
MARGIN = 0.2


def choose(corpus: Path) -> dict[str, float]:
    """By signal."""
    scorer, rules = _scorer(), Detector()
    rows = [
        row
        for name in ("coding_prompts", "coding_other_languages")
        for row in map(json.loads, (corpus / f"{name}.jsonl").read_bytes().splitlines())
        if part_of(row) == "tune" and not is_trained_on(row)
    ]
    coding = [
        _passable(scorer.logits_of(window), row["text"], rules)
        for row in rows
        for window in windows(prose.extract(row["text"]).text)
    ]
    chosen = {}
    for name, floor in FLOORS.items():
        least = floor
        if name in IN_PROMPTS:
            passing = int(len(rows) * PASSING.get(name, PASSING_OTHERWISE))
            least = sorted((each[name] for each in coding), reverse=True)[passing] + MARGIN
        chosen[name] = round(max(floor, least), 1)
    return chosen


def _passable(logits: Logits, text: str, rules: Detector) -> Logits:
    """What the model cannot raise in this prompt anyway must not push a threshold up."""
    guesses = [Score(name, 1, "model") for name in logits]
    found = verdicts.decide(rules.explain(text).scores + guesses)
    return logits | {each.signal: -math.inf for each in found if not each.is_raised}


def _scorer() -> ModelScorer:
    encoder, tokenizer = (
        hf_hub_download(ENGLISH.repository, name, revision=ENGLISH.revision)
        for name in (ENGLISH.weights, ENGLISH.vocabulary)
    )
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "graph.onnx")
        graph.write_bytes(joined(Path(encoder).read_bytes(), ENGLISH.adapter))
        return ModelScorer(Network(str(graph), tokenizer, ENGLISH.adapter).logits, {})
