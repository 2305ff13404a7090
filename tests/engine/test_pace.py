"""Pace alerts, on both sides of each threshold and cooldown."""

import pytest

from tests.support.sandbox import context

SECOND = 1 / 60
TIRED = "I'm exhausted"


def test_duration_is_ambient_past_90_minutes_and_once_a_sitting(play):
    play.say()
    assert play.work(90) == []
    assert play.say(after=SECOND) == ["duration:ambient"]
    assert play.work(80) == []


def test_duration_is_explicit_once_for_each_180_minutes_passed(play):
    play.say()
    assert play.work(180) == ["duration:ambient"]
    assert play.say(after=1) == ["duration:explicit"]
    assert play.work(170) + play.say(after=9) == []
    assert play.say(after=1) == ["duration:explicit"]


@pytest.mark.parametrize(("gap", "alerts"), [(20, ["duration:ambient"]), (20 + SECOND, [])])
def test_a_gap_over_break_minutes_ends_the_sitting(play, gap, alerts):
    play.say()
    play.work(80)
    assert play.say(after=gap) == alerts
    assert len(play.records("sittings")) == 1 - len(alerts)


def test_a_sitting_spans_sessions_but_tool_calls_do_not_keep_it_going(play):
    play.say()
    play.work(80, session="other")
    assert play.say(after=11, session="third") == ["duration:ambient"]
    for _ in range(6):
        play.tool(after=5)
    play.say()
    assert play.records("sittings")[0]["prompts"] == 10


def open_sessions(play, numbers):
    alerts = []
    for number in numbers:
        alerts += play.start(session=f"s{number}", after=31) + play.say(session=f"s{number}")
    return alerts


def test_daily_sessions_fires_once_a_level_a_day(play):
    assert open_sessions(play, range(6)) == []
    assert play.start(session="seventh") == ["daily_sessions:ambient"]
    assert open_sessions(play, range(6, 10)) == []
    assert play.start(session="eleventh") == ["daily_sessions:explicit"]
    assert open_sessions(play, range(10, 14)) == []
    assert play.at("2026-04-07T09:00:00+02:00").start(session="tomorrow") == []


@pytest.mark.parametrize("source", ["resume", "compact", "clear", "fork"])
def test_continued_sessions_add_nothing_to_the_day(play, source):
    open_sessions(play, range(6))
    assert play.start(source, session="more") + play.say(session="more") == []


def test_sessions_without_a_prompt_add_nothing_to_the_day(play):
    assert [alert for n in range(12) for alert in play.start(session=f"s{n}")] == []


@pytest.mark.parametrize(
    ("time", "is_night"), [("22:59", False), ("23:00", True), ("04:59", True), ("05:00", False)]
)
def test_night_has_edges(play, time, is_night):
    assert play.at(f"2026-04-06T{time}:00+02:00").start() == ["late_night:ambient"] * is_night
    assert play.records("sessions")[0]["is_late_night"] is is_night


def test_late_night_fires_once_a_night_across_midnight(play):
    assert play.at("2026-04-06T23:10:00+02:00").say() == ["late_night:ambient"]
    assert play.at("2026-04-07T03:00:00+02:00").say() == []


@pytest.mark.parametrize(("day", "level"), [(12, "explicit"), (13, "ambient")])
def test_late_night_is_explicit_after_a_prompt_in_the_six_nights_before(play, day, level):
    play.at("2026-04-06T23:10:00+02:00").say()
    assert play.at(f"2026-04-{day}T23:10:00+02:00").say() == [f"late_night:{level}"]


def test_late_night_is_explicit_at_most_once_in_seven_nights(play):
    levels = [play.at(f"2026-04-{day}T23:10:00+02:00").say()[0] for day in range(10, 19)]
    assert [n for n, alert in enumerate(levels) if alert.endswith("explicit")] == [1, 8]


def test_burst_needs_gaps_under_30_seconds(play):
    assert [play.say(after=30 * SECOND) for _ in range(12)] == [[]] * 12


def test_burst_fires_at_5_and_10_once_a_day(play):
    alerts = [play.say(after=29 * SECOND) for _ in range(12)]
    assert {n + 1: found for n, found in enumerate(alerts) if found} == {
        5: ["burst:ambient"],
        10: ["burst:explicit"],
    }
    play.say(after=120)
    assert not any(play.say(after=SECOND) for _ in range(12))


def test_fatigue_waits_60_minutes_for_itself_and_for_no_other_alert(play):
    assert [play.say(after=SECOND) for _ in range(10)][-1] == ["burst:explicit"]
    assert play.say(TIRED) == ["fatigue:explicit"]
    assert play.say(TIRED, after=59) == []
    assert play.say(TIRED, after=1) == ["fatigue:explicit"]


def test_an_ambient_alert_waits_30_minutes_after_any_and_then_fires(play):
    play.at("2026-04-06T22:49:00+02:00").say(TIRED)
    assert play.say(after=29, session="other") == []
    assert play.say(after=1, session="other") == ["late_night:ambient"]


def test_an_explicit_alert_waits_60_minutes_after_the_last_explicit(play):
    play.at("2026-04-05T23:30:00+02:00").say()
    play.at("2026-04-06T22:49:00+02:00").say(TIRED)
    assert play.say(after=59) == []
    assert play.say(after=1) == ["late_night:explicit"]


def test_alerts_of_one_event_go_out_as_one_message(play):
    assert play.at("2026-04-06T23:30:00+02:00").say(TIRED) == [
        "late_night:ambient",
        "fatigue:explicit",
    ]
    note, line = context(play.output), play.output["systemMessage"]
    assert note.startswith("INTERACTION AWARENESS:")
    assert all(part in note for part in ("23:31", "edit ratio", "burst", "in full", "once"))
    assert "/interaction-snooze" in line
    assert "\n" not in line


def test_snooze_silences_pace_alerts_only_and_runs_out(play):
    play.event("UserPromptExpansion", command_name="ai-psychosis:interaction-snooze")
    play.say("I can't do this without you")
    assert play.say(f"{TIRED}. I can't do this without you", after=58) == ["dependency:ambient"]
    assert play.say(TIRED, after=1) == ["fatigue:explicit"]


def test_config_moves_thresholds_and_disables_alerts(play):
    play.configure("thresholds: {duration: {ambient: 20}}\ndisable: [fatigue]\nbreak_minutes: 30")
    assert play.say(TIRED) == []
    assert play.say(after=25) == ["duration:ambient"]


def test_a_clock_that_jumps_back_neither_silences_alerts_nor_gives_negative_time(play):
    play.say(TIRED)
    play.say(after=10)
    assert play.say(TIRED, after=-24 * 60) == ["fatigue:explicit"]
    play.end(after=5)
    (end,) = play.ends()
    assert end["active_min"] == end["duration_min"] == 15
    assert end["end"] > end["start"]
