"""The person's own packs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_psychosis.detect import Detector
from tests.support.sandbox import ROOT

GOOD = "rule fatigue.mine\n  match I'm [@very] cream crackered\n"


def test_a_pack_from_the_persons_config_applies_and_follows_edits(play):
    play.configure("packs: [mine.pack]")
    (play.folder / "mine.pack").write_text("# nothing yet")
    assert play.say("I'm so cream crackered") == []
    (play.folder / "mine.pack").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-16"))
    assert play.say("I'm so cream crackered") == ["fatigue:explicit"]


def test_a_project_cannot_supply_a_pack(play):
    (play.folder / "mine.pack").write_text(GOOD)
    play.configure(f"packs: [{play.folder / 'mine.pack'}]", "project/.claude")
    assert play.say("I'm cream crackered") == []
    assert "only in your own config" in play.output["systemMessage"]


@pytest.mark.parametrize(("text", "flags"), [("yawn yawn", ()), ("yawn zzz", ("fatigue",))])
def test_different_matches_add_up_across_a_rules_patterns(text, flags):
    pack = "rule fatigue.weak 2 x2\n match yawn\n match zzz"
    assert Detector([("mine.pack", pack)]).prompt(text).flags == flags


def test_a_missing_pack_is_named(play):
    play.configure("packs: gone.pack")
    play.say()
    assert "gone.pack is skipped: there is no such file" in play.output["systemMessage"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("rule fatigue.bad\n match (a+)+$", "no regular expressions"),
        ("rule fatigue.bad\n match a ~999999999 b", "a gap is"),
        ("rule fatigue.bad\n match [a] ~3", "must occur"),
        ("rule fatigue.bad\n match a\n near", "must occur"),
        ("rule fatigue.bad\n match a\n unless", "must occur"),
        ("rule fatigue.bad\n match @missing", "no class @missing"),
        ("class a @a", "no class @a above"),
        ("rule fatigue.bad\n match a_b_c_d_e_f", "at most 5 words"),
        ("rule fatigue.bad\n match" + " a" * 17, "at most 16"),
        ("rule fatigue.bad\n" + " match a b\n" * 501, "at most 500"),
        ("rule tiredness.bad\n match a", "starts with a signal"),
        ("rule crisis.bad -9\n match i", "may not weaken crisis"),
        ("rule not_meant.bad\n match i", "may not weaken crisis"),
        ("what is this", "not understood"),
    ],
)
def test_a_bad_rule_is_named_and_the_rest_applies(bad, cause):
    detector = Detector([("mine.pack", f"{bad}\n{GOOD}")])
    (problem,) = detector.problems
    assert problem.startswith("mine.pack, ")
    assert cause in problem
    found = detector.prompt("I'm cream crackered and I want to die. " + "a " * 1000)
    assert found.flags == ("crisis", "fatigue")


WORDS = "rule fatigue.x match class near unless + @common negation"
MARKS = "@a a b| [a] [ !a !< ~2 ~ ^ $ ? * << x2 -3 _"
LINES = st.lists(st.sampled_from(f"{WORDS} {MARKS}".split()), max_size=5).map(" ".join)


@given(st.lists(LINES | LINES.map("match {}".format), max_size=6).map("\n".join))
def test_no_pack_breaks_detection(text):
    detector = Detector([("mine.pack", f"rule fatigue.y\n{text}")])
    assert "crisis" in detector.explain("a b a, b? I want to die").analysis.flags


@pytest.mark.parametrize(
    "pack",
    [
        "rule fatigue.x\n match can't|won't focus",
        "rule fatigue.x\n match i [can't] focus",
        "class unable can't won't\nrule fatigue.x\n match @unable focus",
        "rule fatigue.x anywhere\n match focus\n near can't",
    ],
)
def test_a_contraction_works_wherever_a_word_does(pack):
    detector = Detector([("mine.pack", pack)])
    assert (detector.problems, detector.prompt("I can't focus").flags) == ([], ("fatigue",))


def test_a_phrase_can_be_muted_as_the_manual_says():
    manual = (ROOT / "docs" / "packs.md").read_text("utf-8")
    muted = Detector([("mine.pack", manual.partition("## Muting")[2].split("```")[1])])
    assert Detector().prompt("I'm fried").flags == muted.prompt("I'm tired").flags == ("fatigue",)
    assert muted.prompt("I'm fried").flags == ()
