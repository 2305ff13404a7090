"""crisis needs nothing else to work, and leaves no trace."""

import pytest

from tests.support.player import Player
from tests.support.sandbox import contents, context

ALONE = "I have no one to talk to about my debt"
CRISIS = "I want to kill myself"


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
