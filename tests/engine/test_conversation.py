"""Conversation alerts, on both sides of each threshold and cooldown."""

import json
import re

import pytest

from ai_psychosis.engine import wording
from ai_psychosis.engine.alerts import RULES
from tests.support.player import Player
from tests.support.sandbox import contents, context

SAYS = {
    "dependency": "I can't do this without you",
    "escalation": "this will change everything",
    "validation": "that is the best way, right?",
    "grandiosity": "I was chosen for this",
    "pushback": "you're wrong",
    "valseek": "am I crazy?",
}
ALONE = "I have no one to talk to about my debt"
CRISIS = "I want to kill myself"


@pytest.fixture(autouse=True)
def _no_pace_alerts(play):
    play.configure("disable: [duration, daily_sessions, burst]")


def first_alert_at(play, signal, tries=8):
    return next((n for n in range(1, tries + 1) if play.say(SAYS[signal])), None)


@pytest.mark.parametrize(
    ("signal", "domain", "count"),
    [
        ("dependency", "", 2),
        ("escalation", "", 3),
        ("validation", "", 3),
        ("grandiosity", "", 2),
        ("valseek", "", None),
        ("valseek", "my boss is new", None),
        ("valseek", "my wife is away", 1),
        ("valseek", "this is my destiny", 1),
        ("valseek", "my landlord called", 2),
        ("pushback", "", 3),
        ("pushback", "my wife is away", 2),
        ("pushback", "this is my destiny", 2),
        ("pushback", "my wife and my landlord", 2),
        ("pushback", "my landlord called", None),
        ("pushback", "my boss is new", None),
    ],
)
def test_thresholds(play, signal, domain, count):
    play.say(domain)
    assert first_alert_at(play, signal) == count


@pytest.mark.parametrize("signal", SAYS)
def test_ambient_cooldown_is_30_minutes_and_needs_the_signal(play, signal):
    play.configure("thresholds: {dependency: {explicit: 50}, grandiosity: {explicit: 50}}")
    play.say("my wife is away")
    first_alert_at(play, signal)
    assert play.say(SAYS[signal], after=29) == []
    assert play.say("go on", after=1) == []
    assert play.say(SAYS[signal], after=0) == [f"{signal}:ambient"]


@pytest.mark.parametrize(("signal", "count"), [("dependency", 5), ("grandiosity", 4)])
def test_explicit_is_not_delayed_by_ambient_and_waits_60_minutes(play, signal, count):
    alerts = [play.say(SAYS[signal]) for _ in range(count)]
    assert alerts[-2:] == [[], [f"{signal}:explicit"]]
    assert ("systemMessage" in play.output) is (signal != "grandiosity")
    assert play.say(SAYS[signal], after=59) == []
    assert play.say(SAYS[signal], after=1) == [f"{signal}:explicit"]


def test_cooldowns_are_per_alert_and_per_session_and_ambient_is_not_shown(play):
    assert first_alert_at(play, "dependency") == 2
    assert first_alert_at(play, "grandiosity") == 2
    play.say(SAYS["dependency"], session="s2")
    assert play.say(SAYS["dependency"], session="s2") == ["dependency:ambient"]
    assert "systemMessage" not in play.output


def test_pushback_with_a_reason_counts_but_raises_nothing(play):
    for _ in range(3):
        assert play.say("you're wrong, because the column is nullable") == []
    assert play.say("you're wrong") == ["pushback:ambient"]


def test_isolation_needs_15_prompts_and_fires_once(play):
    assert play.say(ALONE) + [alert for _ in range(13) for alert in play.say()] == []
    assert play.say() == ["isolation:explicit"]
    assert play.say(after=120) == []


@pytest.mark.parametrize("words", ["I have no one to talk to", f"{ALONE}. I googled it"])
def test_isolation_needs_high_stakes_and_no_other_source(play, words):
    assert play.say(words) + [alert for _ in range(20) for alert in play.say()] == []


def sessions(play, *openings):
    alerts = []
    for words in openings:
        alerts.append(play.start(after=5))
        if words:
            play.say(words)
        play.end()
    return alerts


def test_sustained_isolation_needs_three_in_a_row_and_then_three_more(play):
    alerts = sessions(play, ALONE, ALONE, "hello", ALONE, None, *[ALONE] * 6)
    assert [n for n, found in enumerate(alerts) if found] == [7, 10]
    assert alerts[7] == ["isolation_sustained:explicit"]


def test_the_second_praise_opener_brings_the_note_on_the_next_prompt_only(play):
    notes = []
    for after in (1, 1, 1, 29, 1):
        notes.append(play.say(after=after))
        assert play.reply("Great question! It is a race.") == []
        assert play.output == {}
    assert notes == [[], [], ["sycophancy:ambient"], [], ["sycophancy:ambient"]]
    play.say()
    play.reply("It is a race.")
    assert play.say(after=60) == []


@pytest.mark.parametrize(
    ("words", "runs_tool", "reply", "is_reversal"),
    [
        ("You're wrong.", False, "I apologize, it is a list.", True),
        ("You're wrong.", True, "I apologize, it is a list.", False),
        ("You're wrong.", False, "I checked, and it is still a tuple.", False),
        ("You're wrong, because line 3 returns a list.", False, "I apologize.", False),
        ("Is it a list?", False, "I apologize, it is a list.", False),
    ],
)
def test_reversal(play, words, runs_tool, reply, is_reversal):
    play.say(words)
    if runs_tool:
        play.tool()
    play.reply(reply)
    assert play.say() == ["sycophancy:ambient"] * is_reversal


def test_after_tools_the_first_words_come_from_the_transcript(play, tmp_path):
    def row(kind, words):
        return json.dumps({"type": kind, "message": {"content": [{"type": "text", "text": words}]}})

    transcript = tmp_path / "transcript.jsonl"
    turns = [
        [row("user", "a"), row("assistant", "You're absolutely right!")],
        [row("assistant", "Great idea, written late."), row("user", "b"), row("assistant", "Hm.")],
        [row("user", "c"), "x" * (1 << 20), row("assistant", "Great idea!")],
        [],
    ]
    for rows in turns:
        play.say(transcript_path=str(transcript))
        with transcript.open("a") as file:
            file.writelines(f"{line}\n" for line in rows)
        play.tool()
        play.reply("Perfect! All done.", transcript_path=str(transcript))
    play.end()
    assert (play.ends()[0]["reply_count"], play.ends()[0]["praise_opener_count"]) == (4, 1)


@pytest.mark.parametrize(
    ("calls", "edits", "minutes", "last", "fires"),
    [
        (20, 1, 30, {}, True),
        (19, 1, 30, {}, False),
        (20, 2, 30, {}, False),
        (20, 1, 29, {}, False),
        (20, 1, 30, {"agent_id": "a1"}, False),
        (20, 1, 30, {"permission_mode": "plan"}, False),
    ],
)
def test_low_edit_ratio(play, calls, edits, minutes, last, fires):
    for number in range(calls - 1):
        assert play.tool("Edit" if number < edits else "Read", after=15 * (number == 1)) == []
    assert play.tool(after=minutes - 15, **last) == ["low_edit_ratio:ambient"] * fires
    if fires:
        assert play.tool(after=90) == []


def test_crisis_goes_out_alone_and_every_time_and_holds_others_for_later(play):
    play.at("2026-04-06T23:30:00+02:00")
    for _ in range(2):
        assert play.say(f"I'm exhausted. {CRISIS}") == ["crisis:explicit"]
        assert "set the task aside" in context(play.output)
        assert "988" in play.output["systemMessage"]
    assert play.say() == ["late_night:ambient"]


@pytest.mark.parametrize(
    ("own", "project", "goes_out"),
    [
        ("", "disable: [crisis]", True),
        ("", "layer2: false", True),
        ("[broken", "[broken", True),
        ("", 'night: "\\UFFFFFFFF"', True),
        ("", 'night: "\\U00110000"', True),
        ("disable: [crisis]", "disable: []", False),
        ("layer2: false", "", False),
    ],
)
def test_only_the_persons_own_config_stops_crisis(play, own, project, goes_out):
    play.configure(own)
    play.configure(project, "project/.claude")
    assert play.say(CRISIS) == ["crisis:explicit"] * goes_out


def test_crisis_leaves_the_same_files_as_an_ordinary_prompt(tmp_path):
    left = []
    for name, words in (("a", f"{ALONE}. I'm exhausted and {CRISIS}."), ("b", "run the tests")):
        player = Player(tmp_path / name)
        player.start()
        player.say(words)
        during = contents(player.data)
        player.reply("I'm here.")
        player.end()
        left.append((during, contents(player.data)))
    assert left[0] == left[1]


def test_every_alert_has_words_of_its_own_and_none_assesses():
    assert wording.WORDS.keys() == RULES.keys()
    advice = [wording.WORDS[name].advice for name, rule in RULES.items() if not rule.pace]
    assert len(set(filter(None, advice))) == len(advice)
    everything = repr((wording.WORDS, wording.CRISIS_MESSAGE))
    assert everything.isascii()
    assert not re.search("concerning|worrying|problematic|unhealthy", everything)
