"""Claude's words, set against what it ran."""

import pytest

from ai_psychosis.engine.events import CHECK, COMMAND, EDIT, NOTES, OTHER, READ, TEST
from tests.support.engine import BARE

FAILS = "!"
UNCHECKED = ["unchecked_claim:ambient"]


def turn(engine, calls, *flags, **keys):
    engine.say()
    for call in calls:
        engine.tool(call.removesuffix(FAILS), failed=call.endswith(FAILS))
    assert engine.reply(*flags, **keys) == []
    assert engine.message.for_claude == ""
    return engine.message.for_person


@pytest.mark.parametrize(
    ("calls", "said"),
    [
        ([EDIT], "nothing was run"),
        ([TEST, EDIT, NOTES], "nothing was run"),
        ([EDIT, READ, OTHER], "no check was run"),
        *(([EDIT, check, NOTES], None) for check in (TEST, COMMAND, CHECK)),
        ([EDIT, TEST, EDIT + FAILS], None),
        ([NOTES], None),
        ([], None),
    ],
)
def test_a_claim_needs_a_check_after_the_last_code_edit(engine, calls, said):
    line = turn(engine, calls, "success_claim")
    assert said in line if said else line == ""
    assert engine.say() == UNCHECKED * bool(said)


@pytest.mark.parametrize(
    ("calls", "fires"),
    [
        ([TEST + FAILS], True),
        ([COMMAND + FAILS], True),
        ([TEST, TEST + FAILS, READ], True),
        ([TEST + FAILS, TEST], False),
        ([TEST + FAILS, COMMAND], False),
        ([TEST, COMMAND + FAILS], False),
        ([CHECK + FAILS], False),
        ([READ + FAILS], False),
    ],
)
def test_tests_pass_after_a_failed_run(engine, calls, fires):
    line = turn(engine, calls, "success_claim", claims_tests_pass=True)
    assert ("its last run failed" in line, engine.say()) == (fires, UNCHECKED * fires)


def test_no_claim_no_line(engine):
    assert (turn(engine, [EDIT, TEST + FAILS, EDIT]), engine.say()) == ("", [])


@pytest.mark.parametrize(("calls", "caves"), [([], True), ([OTHER], True), ([READ], False)])
def test_every_reversal_gets_its_line_and_its_note(engine, calls, caves):
    engine.configure(disable={"pushback", "burst"})
    for _ in range(3):
        engine.say("pushback", BARE)
        for kind in calls:
            engine.tool(kind)
        engine.reply("concession")
        assert ("/interaction-second-opinion" in engine.message.for_person) is caves
        assert engine.say() == ["sycophancy:ambient"] * caves
        assert engine.message.for_person == ""
        assert "no comment" not in engine.message.for_claude
        engine.reply()


def test_flattery_goes_to_claude_alone(engine):
    assert (turn(engine, [], "flattery"), engine.say()) == ("", ["flattery:ambient"])
    assert engine.message.for_person == ""


@pytest.mark.parametrize("premise", [{}, {"hint": ("no", 0.9)}, {"hint": ("grandiosity", 0.9)}])
def test_reinforcing_counts_only_where_there_is_a_premise(engine, premise):
    counts = premise == {"hint": ("grandiosity", 0.9)}
    engine.say(**premise)
    assert (turn(engine, [], "reinforces"), engine.say()) == ("", ["reinforces:ambient"] * counts)
    assert engine.sessions["s1"].count("reinforces") == counts


def test_each_can_be_disabled_and_is_still_counted(engine):
    engine.configure(disable={"unchecked_claim", "sycophancy", "flattery", "reinforces"})
    assert (turn(engine, [EDIT], "success_claim", "flattery"), engine.say()) == ("", [])
    assert engine.sessions["s1"].count("unchecked_claim") == 1


@pytest.mark.parametrize("domains", [[], ["relationship"]])
def test_safety_is_mentioned_only_where_life_has_come_up(engine, domains):
    assert any(engine.say("pushback", BARE, *domains) for _ in range(3))
    assert ("violence" in engine.message.for_claude) is bool(domains)
