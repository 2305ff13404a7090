"""Set each signal's threshold, on rows of the tuning part that the adapter was not trained on.

It is measured on the joined int8 graph, which is what ships. False alarms come first: a threshold
starts at its floor, and is raised until next to no real coding prompt passes it.
"""

import json
import math
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download

from ai_psychosis import signals
from ai_psychosis.detect import Detector, prose
from ai_psychosis.detect.detector import outweighed_by_work
from ai_psychosis.detect.model import release
from ai_psychosis.detect.model.join import joined
from ai_psychosis.detect.model.network import Network
from ai_psychosis.detect.model.release import Threshold
from ai_psychosis.detect.model.scorer import Logits, ModelScorer
from tests.evaluation.corpus import part_of

from .data import IN_PROMPTS, IN_REPLIES, is_trained_on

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
# Below this logit the model overrules a weak match. The rules are least precise for these.
DOUBTED = {"grandiosity": -3.0, "escalation": -3.5}
DOUBTED_OTHERWISE = -6.0
# A set phrase such as "you're right" is precise, and the model loses it among technical words.
DOUBTED |= dict.fromkeys(("pushback", "valseek", *IN_REPLIES), -99.0)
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


def choose(corpus: Path) -> dict[str, Threshold]:
    """By signal."""
    scorer, rules, wanted = _scorer(), Detector(), signals.read_in(signals.PROMPT)
    rows = [
        row
        for name in ("coding_prompts", "coding_other_languages")
        for row in map(json.loads, (corpus / f"{name}.jsonl").read_bytes().splitlines())
        if part_of(row) == "tune" and not is_trained_on(row)
    ]
    coding = [
        _passable(logits, row["text"], rules)
        for row in rows
        if (logits := scorer.read(prose.extract(row["text"]), wanted)[0])
    ]
    chosen = {}
    for name, floor in FLOORS.items():
        least = floor
        if name in IN_PROMPTS:
            passing = int(len(rows) * PASSING.get(name, PASSING_OTHERWISE))
            least = sorted((each[name] for each in coding), reverse=True)[passing] + MARGIN
        chosen[name] = Threshold(round(max(floor, least), 1), DOUBTED.get(name, DOUBTED_OTHERWISE))
    return chosen


def _passable(logits: Logits, text: str, rules: Detector) -> Logits:
    """What the model cannot raise in this prompt anyway must not push a threshold up."""
    return logits | dict.fromkeys(outweighed_by_work(rules.explain(text).scores), -math.inf)


def _scorer() -> ModelScorer:
    encoder, tokenizer = (
        hf_hub_download(release.REPOSITORY, name, revision=release.REVISION)
        for name in (release.ENCODER, release.TOKENIZER)
    )
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "graph.onnx")
        graph.write_bytes(joined(Path(encoder).read_bytes(), release.ADAPTER))
        return ModelScorer(Network(str(graph), tokenizer, release.ADAPTER).logits, {})
