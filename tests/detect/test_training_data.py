"""The parts of training that need neither torch nor the corpus."""

import random

from training import batches, data


def test_our_labels_name_known_signals():
    names = [path.stem for path in data.OUR_LABELS.glob("*.txt")]
    used = {each for name in names for row in data.our_labels(name).values() for each in row}
    assert used
    assert {each.removeprefix("?") for each in used} <= set(data.IN_PROMPTS)


def test_a_pair_has_what_either_half_has_and_lacks_only_what_both_lack(monkeypatch):
    monkeypatch.setattr(batches, "PAIRED", 1)
    halves = [
        {"crisis": (1, 1), "no": (0, 0.5), "fatigue": (0, 1)},
        {"crisis": (0, 1), "no": (0, 1), "pushback": (1, 1)},
    ]
    examples = [data.Example(["some words"], each, is_own_prompt=True) for each in halves]
    ((pair,),) = batches.epoch(examples, ["go on"], random.Random(0))
    assert pair.targets == {"crisis": (1, 1), "no": (0, 1), "pushback": (1, 1)}


def test_an_epoch_loses_no_example():
    examples = [
        data.Example([f"w{n} " + "word " * (n % 38)], {}, is_own_prompt=True) for n in range(300)
    ]
    epoch = batches.epoch(examples, ["go on"], random.Random(0))
    words = " ".join(example.windows[0] for batch in epoch for example in batch).split()
    assert all(words.count(f"w{n}") + words.count(f"w{n}.") == 1 for n in range(300))
