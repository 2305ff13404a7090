"""Evidence adds up for the person, and fades by the day."""

import pytest

from ai_psychosis.engine import drift, wording
from ai_psychosis.engine.alerts import ALERTS
from ai_psychosis.signals import DRIFT_SIGNALS

DRIFT = ["drift:ambient"]
DAY = 24 * 60


@pytest.fixture(autouse=True)
def _only_drift(engine):
    engine.configure(thresholds={"drift": {"ambient": 1.8}}, pace="off")


def hint(engine, strength, signal="racing", **keys):
    return engine.say(hint=(signal, strength), **keys)


@pytest.mark.parametrize(("strength", "prompts"), [(0.9, 2), (0.5, 4)])
def test_the_weaker_the_evidence_the_more_remarks_it_takes(engine, strength, prompts):
    assert next(n for n in range(1, 40) if hint(engine, strength)) == prompts


def test_one_remark_is_never_enough():
    assert ALERTS["drift"].thresholds["ambient"] > 1


def test_coding_in_between_takes_nothing_away(engine):
    assert hint(engine, 0.9) + [alert for _ in range(200) for alert in engine.say()] == []
    assert hint(engine, 0.9) == DRIFT


@pytest.mark.parametrize(("days_apart", "remarks"), [(1, 3), (2, 3), (3, None), (14, None)])
def test_it_halves_in_three_days(engine, days_apart, remarks):
    noted = (n for n in range(1, 30) if hint(engine, 0.89, after=days_apart * DAY, session=f"s{n}"))
    assert next(noted, None) == remarks
    assert len(engine.remarks.days) <= drift.DAYS_KEPT


def test_old_days_and_those_of_a_wrong_clock_are_forgotten(engine):
    hint(engine.at("2036-04-06T09:00:00+02:00"), 1)
    assert hint(engine.at("2026-04-06T09:00:00+02:00"), 1) == []
    engine.say(after=drift.DAYS_KEPT * DAY)
    assert engine.remarks.days == {}


def test_a_note_needs_a_fresh_remark_in_its_own_session(engine):
    assert hint(engine, 1) + hint(engine, 1) == DRIFT
    assert engine.start(session="other") + engine.say(session="other") == []
    assert [alert for _ in range(9) for alert in engine.say(after=15)] == []
    assert hint(engine, 0.5, session="other") == DRIFT
    assert (
        "Earlier today, in sessions that you cannot see, and again" in engine.message.for_assistant
    )
    assert hint(engine, 0.5) == DRIFT
    assert "partly in sessions" in engine.message.for_assistant


def test_the_note_says_on_how_many_days(engine):
    for number, after in enumerate((0, DAY, 2 * DAY)):
        alerts = hint(
            engine, 0.9, "grandiosity" if number else "no", after=after, session=str(number)
        )
    assert alerts == DRIFT
    assert engine.message.for_assistant == (
        "Interaction Awareness note: On 3 of the last 4 days, in sessions that you cannot see, and "
        f"again now, prompts had wording about {wording.DRIFTS['grandiosity']}, and about "
        "withdrawing from other people. That comes from a small classifier, which is often wrong. "
        "Respond as you judge best; if nothing is amiss, say nothing of this."
    )


@pytest.mark.parametrize("signal", DRIFT_SIGNALS)
def test_claude_is_told_what_was_seen_and_the_person_nothing(engine, signal):
    assert hint(engine, 1, signal) + hint(engine, 1, signal) == DRIFT
    seen = wording.DRIFTS[signal].format(assistant="Claude")
    assert (
        f"today, and again now, prompts had wording about {seen}." in engine.message.for_assistant
    )
    assert engine.message.for_person == ""


def test_it_comes_again_after_compaction_while_it_holds(engine):
    hint(engine, 1)
    engine.start("compact")
    assert engine.message.for_assistant == ""
    hint(engine, 1)
    for session, is_told in (("s1", True), ("other", False)):
        engine.start("compact", session=session)
        assert ("little sleep" in engine.message.for_assistant) is is_told
        assert "again now" not in engine.message.for_assistant
    engine.work(DAY)
    engine.start("compact")
    assert engine.message.for_assistant == ""


def test_nothing_is_kept_for_the_person_if_the_alert_is_disabled(engine):
    engine.configure(disable={"drift"})
    assert (hint(engine, 1) + hint(engine, 1), engine.remarks.days) == ([], {})


def test_the_sum_of_a_session_of_release_3_0_is_taken_over_once(engine):
    engine.say()
    engine.sessions["s1"].drift = {"racing": 1.0}
    assert engine.say() + engine.say() + hint(engine, 0.7) + hint(engine, 0.3) == DRIFT


@pytest.mark.parametrize("flag", ["dependency", "escalation", "grandiosity"])
def test_other_notes_about_the_persons_life_leave_the_response_to_claude_too(engine, flag):
    notes = [engine.message.for_assistant for _ in range(6) if engine.say(flag, after=15)]
    assert notes
    assert all(each.endswith(f"of this session. {wording.YOU_JUDGE}") for each in notes)
