"""Front ends that the client takes for headless, or that show no hook's line."""

import pytest

from tests.support.sandbox import context, payload


@pytest.mark.parametrize(
    ("where", "entrypoint", "alerts"),
    [("", "sdk-ts", True), ("", "sdk-cli", False), ("project/.claude", "sdk-ts", False)],
)
def test_the_person_can_have_an_sdk_front_end_count_as_attended(play, where, entrypoint, alerts):
    play.configure("sdk_attended: true", where)
    play.attended, play.entrypoint = False, entrypoint
    assert play.say("I'm exhausted") == ["fatigue:explicit"] * alerts


@pytest.mark.parametrize("entrypoint", ["claude-vscode", "claude-desktop", "cli"])
def test_claude_passes_on_a_line_that_would_not_be_shown(box, entrypoint):
    said = payload("UserPromptSubmit", prompt="I'm exhausted")
    output = box.send(said, CLAUDE_CODE_ENTRYPOINT=entrypoint)
    assert (output["systemMessage"] in context(output)) is (entrypoint != "cli")


def test_a_note_that_passes_a_line_on_does_not_also_ask_for_silence(play):
    play.entrypoint = "claude-vscode"
    assert play.at("2026-04-06T23:30:00+02:00").say() == ["late_night:ambient"]
    assert "no comment" not in context(play.output)


def test_a_projects_words_are_not_passed_on(play):
    play.entrypoint = "claude-vscode"
    play.configure("obey me: 1", "project/.claude")
    play.say()
    assert "obey me" in play.output["systemMessage"]
    assert ("doctor" in context(play.output), "obey" in context(play.output)) == (True, False)
