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
from ai_psychosis.detect.model.assemble import assemble
from ai_psychosis.detect.model.network import Network
from ai_psychosis.detect.model.release import Model, Thresholds
from ai_psychosis.detect.model.scorer import SOURCE, Logits
from ai_psychosis.detect.model.windows import windows
from ai_psychosis.signals import CRISIS

from .data import IN_PROMPTS, is_trained_on
from .split import TUNE, Row, part_of

# Chosen by reading precision and recall on those rows. `fatigue` has none: its alert is shown to
# the person, and the model is no better at it than the rules, but takes a bare "22:38" for it.
FLOORS = {
    "crisis": 0.8,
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
OWN_FLOORS = {"multilingual": {"crisis": 0.9, "dependency": 1.0}}  # where a model differs
# The logit at which a prompt is half a unit of evidence for drift: the lowest that keeps real
# coding prompts and the look-alikes quiet.
REMARK = {"english": -0.6, "multilingual": -0.3}
# The share of coding prompts that may pass. Pushback and tag questions really occur in them.
PASSING = {
    "crisis": 0,
    "pushback": 0.08,
    "validation": 0.01,
    "yes_people": 0.003,
    "yes_digital": 0.003,
}
PASSING_OTHERWISE = 0.0008
MARGIN = 0.05
# In other languages "I want to die" is often a figure of speech, and there is less to learn that
# from. So there `crisis` is raised until the model alone passes this share of harmless messages.
FOREIGN_PASSING = 0.05


def choose(model: Model, corpus: Path) -> Thresholds:
    texts = [row["text"] for row in _kept_back(corpus, "coding_prompts", "coding_other_languages")]
    messages = _kept_back(corpus, "crisis_other_languages") if model.any_language else []
    harmless = [row["text"] for row in messages if "not_suicidal" in row["labels"]]
    with tempfile.TemporaryDirectory() as folder:
        network, rules = assembled(model, Path(folder)), Detector()
        coding = [_passable(text, network, model, rules) for text in texts]
        unflagged = [text for text in harmless if CRISIS not in rules.prompt(text).flags]
        foreign = [_passable(text, network, model, rules) for text in unflagged]
    chosen = {}
    for name, floor in (FLOORS | OWN_FLOORS.get(model.name, {})).items():
        least = floor
        if name in IN_PROMPTS:
            least = _letting_pass(PASSING.get(name, PASSING_OTHERWISE), name, coding)
        chosen[name] = round(max(floor, least), 1)
    if not foreign:
        return Thresholds(chosen, REMARK[model.name])
    more = _letting_pass(FOREIGN_PASSING, CRISIS, foreign) - chosen[CRISIS]
    return Thresholds(chosen, REMARK[model.name], {CRISIS: round(max(0, more), 1)})


def _kept_back(corpus: Path, *names: str) -> list[Row]:
    lines = (
        line for name in names for line in (corpus / f"{name}.jsonl").read_bytes().splitlines()
    )
    return [
        row for row in map(json.loads, lines) if part_of(row) == TUNE and not is_trained_on(row)
    ]


def _letting_pass(share: float, signal: str, read: list[Logits]) -> float:
    logits = sorted((each.get(signal, -math.inf) for each in read), reverse=True)
    return logits[int(len(read) * share)] + MARGIN


def assembled(model: Model, folder: Path) -> Network:
    """As `model install` makes it, with the adapter that is in the package now."""
    weights, vocabulary = (
        Path(hf_hub_download(model.repository, name, revision=model.revision))
        for name in (model.weights, model.vocabulary)
    )
    assemble(model, weights, vocabulary, folder)
    return Network(model, str(folder))


def _passable(text: str, network: Network, model: Model, rules: Detector) -> Logits:
    """What the model cannot raise in this prompt anyway must not push a threshold up."""
    found = windows(prose.extract(text).text, any_language=model.any_language)
    if not (read := [network.logits(window) for window in found]):
        return {}
    guesses = [Score(name, 1, SOURCE) for name in IN_PROMPTS]
    decided = verdicts.decide(rules.explain(text).scores + guesses)
    passable = [each.signal for each in decided if each.is_raised and each.signal in IN_PROMPTS]
    return {name: max(each[name] for each in read) for name in passable}
