"""`pace: adaptive`, the default: only what is unusual for this person, and little of that."""

import pytest


def day(engine, number, minutes, start="09:00"):
    """One sitting on a day of April. Returns its alerts, and keeps its lines."""
    engine.at(f"2026-04-{number:02}T{start}:00+02:00")
    alerts, engine.lines = [], []
    for step in range(minutes // 10 + 1):
        alerts += engine.say(after=10 * bool(step))
        engine.lines += filter(None, [engine.message.for_person])
    return alerts


def test_the_thresholds_alone_decide_until_three_days_are_known(engine):
    assert [day(engine, number, 120) for number in range(1, 6)] == [["duration:ambient"]] * 3 + [
        []
    ] * 2


def test_an_unusual_day_needs_the_threshold_too(engine):
    for number in range(1, 6):
        day(engine, number, 20)
    assert (day(engine, 6, 90), day(engine, 7, 100)) == ([], ["duration:ambient"])


@pytest.mark.parametrize(
    ("longest", "said"),
    [
        (120, "2 h 10 min, your longest sitting in four weeks."),
        (170, "longer than you usually sit."),
    ],
)
def test_the_line_says_what_is_unusual(engine, longest, said):
    for number in range(1, 29):
        day(engine, number, longest if number == 5 else 120)
    assert day(engine, 29, 140) == ["duration:ambient"]
    assert engine.lines[0].endswith(said)


def test_days_over_four_weeks_ago_are_forgotten(engine):
    for number in range(1, 4):
        day(engine, number, 150)
    assert day(engine, 30, 100) == ["duration:ambient"]


def test_the_seventh_late_night_is_not_news_but_a_much_later_one_is(engine):
    assert [bool(day(engine, n, 60, "23:30")) for n in range(1, 8)] == [True] * 3 + [False] * 4
    assert [alert[:10] for alert in day(engine, 9, 0, "02:30")] == ["late_night"]
    assert "It is 02:30, your latest night in a week." in engine.lines[0]


def test_one_line_a_day_and_the_day_ends_with_the_night(engine):
    assert day(engine, 1, 100) == ["duration:ambient"]
    assert day(engine, 1, 10, "23:30") + day(engine, 2, 10, "04:00") == []
    assert day(engine, 2, 100, "05:00") == ["duration:ambient"]


def test_of_two_at_once_the_first_in_priority_goes_out_and_tiredness_beside_it(engine):
    day(engine, 1, 90, "21:25")
    assert engine.say("fatigue", after=10) == ["duration:ambient", "fatigue:explicit"]


def test_a_threshold_that_the_person_set_is_taken_as_it_stands(engine):
    engine.configure(thresholds={"duration": {"ambient": 30}})
    for number in range(1, 7):
        assert (
            day(engine, number, 60) + day(engine, number, 60, "15:00") == ["duration:ambient"] * 2
        )


def test_nothing_is_said_before_the_person_types(engine):
    assert engine.at("2026-04-06T23:30:00+02:00").start() == []


def test_off_leaves_candour_alone(engine):
    engine.configure(pace="off")
    assert day(engine, 1, 300, "22:00") + engine.say("fatigue") + engine.reply("flattery") == []
    assert engine.say() == ["flattery:ambient"]


def test_the_snooze_hint_is_given_three_times(engine):
    lines = [engine.say("fatigue", after=61) and engine.message.for_person for _ in range(5)]
    assert ["/interaction-snooze" in line for line in lines] == [True] * 3 + [False] * 2


@pytest.mark.parametrize("raised", [["fatigue"], ["dependency"], ["no", "health"]])
def test_discreet_keeps_personal_lines_off_the_screen(engine, raised):
    engine.configure(discreet=True)
    notes = []
    for _ in range(15):
        engine.say(*raised)
        assert engine.message.for_person == ""
        notes.append(engine.message.for_assistant)
    assert any(note.startswith("INTERACTION AWARENESS:") for note in notes)


def test_no_other_line_comes_just_before_the_one_about_a_very_long_sitting(engine):
    for number in range(1, 5):
        day(engine, number, 170)
    assert day(engine, 5, 200, "20:30") == ["duration:explicit"]
