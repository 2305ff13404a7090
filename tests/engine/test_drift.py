"""Weak evidence adds up over prompts, and fades."""

import pytest

from ai_psychosis.engine import wording
from ai_psychosis.engine.alerts import ALERTS
from ai_psychosis.signals import DRIFT_SIGNALS

DRIFT = ["drift:ambient"]


def hint(engine, strength, signal="racing", **keys):
    return engine.say(hint=(signal, strength), **keys)


@pytest.mark.parametrize(("strength", "prompts"), [(0.9, 3), (0.5, 6), (0.3, None)])
def test_the_weaker_the_evidence_the_more_prompts_it_takes(engine, strength, prompts):
    engine.configure(thresholds={"drift": {"ambient": 1.8}})
    assert next((n for n in range(1, 40) if hint(engine, strength)), None) == prompts


def test_one_prompt_is_never_enough_and_evidence_fades(engine):
    assert ALERTS["drift"].thresholds["ambient"] > 1
    for _ in range(5):
        assert hint(engine, 1) + [alert for _ in range(11) for alert in engine.say()] == []
    assert engine.sessions["s1"].drift == {}


@pytest.mark.parametrize("signal", DRIFT_SIGNALS)
def test_claude_is_told_what_was_seen_and_the_person_nothing(engine, signal):
    assert any(hint(engine, 0.9, signal) for _ in range(4))
    note, words = engine.message.for_claude, wording.DRIFTS[signal]
    assert all(part in note for part in (words.fact, words.advice, "fiction", "in full"))
    assert "no comment" not in note
    assert engine.message.for_person == ""


@pytest.mark.parametrize(
    ("goes_on", "minutes", "carried"), [(True, 1, True), (False, 1, False), (True, 21, False)]
)
def test_it_outlives_clear_within_a_sitting(engine, goes_on, minutes, carried):
    assert hint(engine, 0.9) + hint(engine, 0.7) == []
    engine.end(goes_on=goes_on)
    engine.start("clear", session="next")
    assert hint(engine, 0.9, "grandiosity", session="next", after=minutes) == DRIFT * carried


def test_coding_in_another_session_neither_dilutes_it_nor_gets_its_note(engine):
    engine.say(session="other")
    alerts = []
    for _ in range(3):
        alerts += hint(engine, 0.9)
        assert [alert for _ in range(5) for alert in engine.say(session="other")] == []
    assert alerts == DRIFT
