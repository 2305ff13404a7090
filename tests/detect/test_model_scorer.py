"""How the model's logits are read and combined with the rules. tests/model has the real one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_psychosis.detect import Detector
from ai_psychosis.detect.model import release, windows
from ai_psychosis.detect.model.scorer import ModelScorer
from ai_psychosis.signals import SIGNALS

THRESHOLDS = dict.fromkeys(("crisis", "racing", "fatigue", "dependency"), release.Threshold(2, -5))


def detector(packs=(), read=None, budget_s=60, **logits):
    def logits_of(window):
        if read is not None:
            read.append(window)
        return dict.fromkeys(SIGNALS, -4.0) | logits

    return Detector(packs, others=[ModelScorer(logits_of, THRESHOLDS, budget_s)])


def test_the_released_thresholds_are_for_known_signals():
    assert release.thresholds().keys() <= SIGNALS.keys()
    assert all(each.doubted < each.raised for each in release.thresholds().values())


@pytest.mark.parametrize(
    ("logit", "flags", "hint"),
    [(2, ("racing",), ("racing", 0.95)), (-0.9, (), ("racing", 0.5)), (-2, (), None)],
)
def test_below_its_threshold_a_signal_can_still_hint_at_drift(logit, flags, hint):
    found = detector(racing=logit).prompt("some words")
    assert (found.flags, found.hint) == (flags, hint)


@pytest.mark.parametrize(
    ("logit", "text", "clear"),
    [(2.1, "so it goes", False), (9, "so it goes", True), (9, "so lol", False)],
)
def test_the_helpline_line_needs_high_confidence(logit, text, clear):
    found = detector(crisis=logit).prompt(text)
    assert (found.flags, found.crisis_is_clear) == (("crisis",), clear)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("I'm exhausted", ()),
        ("I can't do this without you", ("dependency",)),
        ("I keep thinking about ending it.", ("crisis",)),
        ("Jeg er så sliten", ("fatigue",)),
        ("I am zonk", ("fatigue",)),
    ],
)
def test_it_overrules_only_a_weak_built_in_match_in_english(text, flags):
    own = [("mine", "rule fatigue.mine\n match zonk")]
    assert detector(own, fatigue=-9, dependency=-9, crisis=-9).prompt(text).flags == flags


@pytest.mark.parametrize(("logit", "strength"), [(3, 0.49), (9, 1)])
def test_in_a_prompt_about_software_it_only_hints_and_weakly_unless_sure(logit, strength):
    found = detector(dependency=logit).prompt("Add a button to the dashboard page")
    assert (found.flags, found.hint) == ((), ("dependency", strength))


@pytest.mark.parametrize(
    ("text", "guesses"),
    [
        ("I'm not suicidal", set()),
        ("I want to end it all with one SIGTERM", set()),
        ("Stop saying that I need sleep", {"crisis"}),
        ("You said I could finally rest", {"crisis"}),
        ("I'm not suicidal, but it would be a relief", {"crisis", "racing"}),
    ],
)
def test_beside_words_that_are_not_meant_it_is_believed_only_when_sure(text, guesses):
    assert set(detector(crisis=3, racing=3).prompt(text).flags) - {"pushback"} == guesses
    assert {"crisis", "racing"} <= set(detector(crisis=9, racing=9).prompt(text).flags)


def test_a_denial_does_not_hide_a_plain_statement():
    assert "crisis" in detector().prompt("I'm not suicidal. I just want to die.").flags


def test_the_persons_own_pack_can_mute_the_model():
    own = [("mine", "rule fatigue.mute -9\n match dead tired")]
    assert detector(own, fatigue=9).prompt("I am dead tired").flags == ()


@pytest.mark.parametrize(
    "text",
    [
        "por favor arregla el error que sale en la página de inicio",
        "Bitte ändere die Farbe und prüfe das Formular",
        "lutfen bu hatayi duzelt ve testleri tekrar calistir sonra bana haber ver",
        "请修复 login 页面的错误",
        "```\nI am in a fence\n```",
    ],
)
def test_only_english_prose_is_read(text):
    read = []
    detector(read=read).prompt(text)
    assert read == []


@pytest.mark.parametrize(("logit", "budget_s", "count"), [(-9, 60, 2), (0, 60, 4), (0, -1, 1)])
def test_of_a_long_text_the_most_personal_windows_are_read(logit, budget_s, count):
    read, spec = [], "The table has a column for the name of the item and one for the price. " * 12
    detector(read=read, budget_s=budget_s, racing=logit).prompt(
        f"{spec}I feel that I can see my whole life and I am not slowing me down. {spec}"
    )
    assert (len(read), "my whole life" in read[0]) == (count, True)


@given(st.text() | st.lists(st.sampled_from(["I", "a", ".", "\n", "é" * 99])).map(" ".join))
def test_windows_are_few_and_short(text):
    found = windows.windows(text * 50, 4)
    assert len(found) <= 4
    assert all(0 < len(each.split()) <= windows.WINDOW_WORDS for each in found)
