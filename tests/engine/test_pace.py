"""Pace alerts under `pace: fixed`, on both sides of each threshold and cooldown."""

from datetime import timedelta, timezone

import pytest

SECOND = 1 / 60
TIRED = "fatigue"


@pytest.fixture(autouse=True)
def _fixed(engine):
    engine.configure(pace="fixed")


def test_duration_is_ambient_past_90_minutes_and_once_a_sitting(engine):
    engine.say()
    assert engine.work(90) == []
    assert engine.say(after=SECOND) == ["duration:ambient"]
    assert engine.work(80) == []


def test_duration_is_explicit_once_for_each_180_minutes_passed(engine):
    engine.say()
    assert engine.work(180) == ["duration:ambient"]
    assert engine.say(after=1) == ["duration:explicit"]
    assert engine.work(170) + engine.say(after=9) == []
    assert engine.say(after=1) == ["duration:explicit"]


@pytest.mark.parametrize(("gap", "alerts"), [(20, ["duration:ambient"]), (20 + SECOND, [])])
def test_a_gap_over_break_minutes_ends_the_sitting(engine, gap, alerts):
    engine.say()
    engine.work(80)
    assert engine.say(after=gap) == alerts
    assert len(engine.sittings) == 1 - len(alerts)


def test_a_sitting_spans_sessions_but_tool_calls_do_not_keep_it_going(engine):
    engine.say()
    engine.work(80, session="other")
    assert engine.say(after=11, session="third") == ["duration:ambient"]
    for _ in range(6):
        engine.tool(after=5)
    engine.say()
    assert engine.sittings[0].prompts == 10


def open_sessions(engine, numbers):
    alerts = []
    for number in numbers:
        alerts += engine.start(session=f"s{number}", after=31) + engine.say(session=f"s{number}")
    return alerts


def test_daily_sessions_fires_once_a_level_a_day(engine):
    assert open_sessions(engine, range(6)) == []
    assert engine.start(session="seventh") == ["daily_sessions:ambient"]
    assert open_sessions(engine, range(6, 10)) == []
    assert engine.start(session="eleventh") == ["daily_sessions:explicit"]
    assert open_sessions(engine, range(10, 14)) == []
    assert engine.at("2026-04-07T09:00:00+02:00").start(session="tomorrow") == []


@pytest.mark.parametrize("source", ["resume", "compact", "clear", "fork"])
def test_continued_sessions_add_nothing_to_the_day(engine, source):
    open_sessions(engine, range(6))
    assert engine.start(source, session="more") + engine.say(session="more") == []


def test_sessions_without_a_prompt_add_nothing_to_the_day(engine):
    assert [alert for n in range(12) for alert in engine.start(session=f"s{n}")] == []


@pytest.mark.parametrize(
    ("time", "is_night"), [("22:59", False), ("23:00", True), ("04:59", True), ("05:00", False)]
)
def test_night_has_edges(engine, time, is_night):
    assert engine.at(f"2026-04-06T{time}:00+02:00").start() == ["late_night:ambient"] * is_night


def test_late_night_fires_once_a_night_across_midnight(engine):
    assert engine.at("2026-04-06T23:10:00+02:00").say() == ["late_night:ambient"]
    assert engine.at("2026-04-07T03:00:00+02:00").say() == []


@pytest.mark.parametrize(("day", "level"), [(12, "explicit"), (13, "ambient")])
def test_late_night_is_explicit_after_a_prompt_in_the_six_nights_before(engine, day, level):
    engine.at("2026-04-06T23:10:00+02:00").say()
    assert engine.at(f"2026-04-{day}T23:10:00+02:00").say() == [f"late_night:{level}"]


def test_late_night_is_explicit_at_most_once_in_seven_nights(engine):
    levels = [engine.at(f"2026-04-{day}T23:10:00+02:00").say()[0] for day in range(10, 19)]
    assert [n for n, alert in enumerate(levels) if alert.endswith("explicit")] == [1, 8]


def test_burst_needs_gaps_under_30_seconds(engine):
    assert [engine.say(after=30 * SECOND) for _ in range(12)] == [[]] * 12


def test_burst_fires_at_5_and_10_once_a_day(engine):
    alerts = [engine.say(after=29 * SECOND) for _ in range(12)]
    assert {n + 1: found for n, found in enumerate(alerts) if found} == {
        5: ["burst:ambient"],
        10: ["burst:explicit"],
    }
    engine.say(after=120)
    assert not any(engine.say(after=SECOND) for _ in range(12))


def test_fatigue_waits_60_minutes_for_itself_and_for_no_other_alert(engine):
    assert [engine.say(after=SECOND) for _ in range(10)][-1] == ["burst:explicit"]
    assert engine.say(TIRED) == ["fatigue:explicit"]
    assert engine.say(TIRED, after=59) == []
    assert engine.say(TIRED, after=1) == ["fatigue:explicit"]


def test_an_ambient_alert_waits_30_minutes_after_any_and_then_fires(engine):
    engine.at("2026-04-06T22:49:00+02:00").say(TIRED)
    assert engine.say(after=29, session="other") == []
    assert engine.say(after=1, session="other") == ["late_night:ambient"]


def test_an_explicit_alert_waits_60_minutes_after_the_last_explicit(engine):
    engine.at("2026-04-05T23:30:00+02:00").say()
    engine.at("2026-04-06T22:49:00+02:00").say(TIRED)
    assert engine.say(after=59) == []
    assert engine.say(after=1) == ["late_night:explicit"]


def test_alerts_of_one_event_go_out_as_one_message(engine):
    assert engine.at("2026-04-06T23:30:00+02:00").say(TIRED) == [
        "late_night:ambient",
        "fatigue:explicit",
    ]
    note, line = engine.message.for_assistant, engine.message.for_person
    assert note.startswith("INTERACTION AWARENESS:")
    assert all(part in note for part in ("23:31", "in full", "once"))
    assert not any(zero in note for zero in ("0 min", "0%", "burst"))
    assert "/interaction-snooze" in line
    assert "\n" not in line


def test_snooze_silences_pace_alerts_only_and_runs_out(engine):
    engine.person.snoozed_until = engine.now.timestamp() + 3600
    engine.say("dependency")
    assert engine.say(TIRED, "dependency", after=58) == ["dependency:ambient"]
    assert engine.say(TIRED, after=1) == ["fatigue:explicit"]


def test_config_moves_thresholds_and_disables_alerts(engine):
    engine.configure(
        thresholds={"duration": {"ambient": 20}}, disable={"fatigue"}, break_minutes=30
    )
    assert engine.say(TIRED) == []
    assert engine.say(after=25) == ["duration:ambient"]


def test_a_clock_that_jumps_back_neither_silences_alerts_nor_gives_negative_time(engine):
    engine.say(TIRED)
    engine.say(after=10)
    assert engine.say(TIRED, after=-24 * 60) == ["fatigue:explicit"]
    engine.end(after=5)
    assert engine.closed[0].active_s == 15 * 60


def test_a_snooze_set_by_a_clock_that_was_a_year_fast_lapses(engine):
    engine.person.snoozed_until = engine.now.timestamp() + 365 * 86_400
    assert engine.say(TIRED) == ["fatigue:explicit"]
    assert engine.say(TIRED, after=350 * 24 * 60) == ["fatigue:explicit"]


def test_a_session_on_another_local_date_does_not_reset_the_day(engine):
    alerts = []
    for number in range(7):
        alerts += open_sessions(engine, [number])
        here = engine.now
        engine.now = here.astimezone(timezone(timedelta(hours=-12)))
        engine.tool(session="far west")
        engine.now = here
    assert alerts == ["daily_sessions:ambient"]
