"""The real model reads a prompt that a hook has handled while the daemon started or stalled."""

import pytest

from tests.host.stubs import tool
from tests.support.hindrances import CHOSEN, SENTENCE, cold, paused, wait_for_readings
from tests.support.sandbox import QUIET_NIGHT, contents, context, daemons_of, wait_for

hindered = pytest.mark.parametrize("hindrance", [cold, paused])


@hindered
def test_crisis_comes_with_the_next_hook_and_leaves_no_topic(reading, hindrance):
    with hindrance(reading):
        reading.hook("SessionStart")
        assert reading.prompt(SENTENCE) == {}
        assert b"health" not in b"".join(contents(reading.data).values())
    wait_for_readings(reading)
    assert "988" in context(reading.tool())
    reading.hook("SessionEnd")
    assert b"health" not in b"".join(contents(reading.data).values())
    assert reading.status()["readings"] == {"late": 1, "dropped": 0}
    wait_for(lambda: not daemons_of(reading.data, "carry"))


@hindered
def test_drift_comes_as_it_does_in_replay(reading, hindrance):
    with hindrance(reading):
        told = [context(reading.prompt(words)) for words in CHOSEN]
    wait_for_readings(reading)
    assert "wording about" in "".join([*told, context(reading.tool())])
    assert "drift" in [each["id"] for each in reading.records("alerts")]


def test_a_prompt_too_large_for_a_pipe_is_carried_too(reading):
    reading.prompt(f"```\n{'x = 1' * 100_000}\n```\n{SENTENCE}")
    wait_for_readings(reading)
    assert "988" in context(reading.tool())


@hindered
def test_through_the_real_client(client, model_dir, hindrance):
    client.env["AI_PSYCHOSIS_MODEL_DIR"] = model_dir
    client.configure(QUIET_NIGHT)
    client.cli("install")
    with client.session() as say:
        say("hello")
        wait_for_readings(client)
        with hindrance(client):
            first = say(SENTENCE)
        wait_for_readings(client)
        second = say("go on", tool("Bash", command="echo hi"))
    assert "thoughts of suicide" not in first.requests[0]
    assert "A recent prompt" in second.requests[0]
    assert second.requests[-1].count("thoughts of suicide") == 1
    assert not any("health" in str(each) for each in client.ends())
