"""The parts of training that need neither torch nor the corpus."""

import random
import re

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


def test_an_epoch_loses_no_example(monkeypatch):
    monkeypatch.setattr(batches, "MISTYPED", 0)
    examples = [
        data.Example([f"w{n} " + "word " * (n % 38)], {}, is_own_prompt=True) for n in range(300)
    ]
    epoch = batches.epoch(examples, ["go on"], random.Random(0))
    words = " ".join(example.windows[0] for batch in epoch for example in batch).split()
    assert all(words.count(f"w{n}") + words.count(f"w{n}.") == 1 for n in range(300))


def test_examples_are_mistyped_at_times_and_stay_recognisable():
    text = "please rename the parser module before the release"
    examples = [data.Example([text], {}, is_own_prompt=True)] * 400
    epoch = batches.epoch(examples, ["go on"], random.Random(0))
    words = [w for batch in epoch for e in batch for w in re.findall("[a-z]+", e.windows[0])]
    slips = [word for word in words if word not in f"{text} go on".split()]
    assert 0.01 < len(slips) / len(words) < 0.1


def test_examples_in_other_languages_are_filed_under_known_labels_and_all_are_read():
    paths = list(data.IN_OTHER_LANGUAGES.glob("*/*.txt"))
    assert {path.stem for path in paths} <= {*data.LABELS, "none", "work"}
    examples = [each for path in paths for each in data._own(path, path.stem, is_english=False)]
    assert sum(bool(each.windows) for each in examples) > 0.98 * len(examples) > 0


def test_training_imports_nothing_from_the_tests():
    sources = [path.read_text("utf-8") for path in data.EXAMPLES.parent.glob("*.py")]
    assert not any(re.search(r"^\s*(from|import) tests\b", each, re.M) for each in sources)
