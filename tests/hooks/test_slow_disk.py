"""The disk holds the daemon up while it counts an event. What it had to say is said, once."""

import fcntl
import json
import os
import signal
import sys
import time
from contextlib import contextmanager

import pytest

from ai_psychosis import link
from tests.support.sandbox import QUIET_NIGHT, context, daemons_of, payload, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses a file lease")

CLAIM = payload("Stop", last_assistant_message="I ran the tests, and all tests pass.")
TIRED = payload("UserPromptSubmit", prompt="I'm exhausted")
FALLBACK = """
import sys
from ai_psychosis.hook import fallback
fallback.run(sys.argv[1], sys.argv[2:], sys.stdin.buffer.read(), sys.stdout.buffer.write)
"""
# The same, on a machine so busy that it is slow to ask and to be answered.
PATIENT = (
    "from ai_psychosis import link; import functools\n"
    "link.ask = functools.partial(link.ask, wait_s=60)"
)


@pytest.fixture
def box(box, monkeypatch):
    monkeypatch.setenv("AI_PSYCHOSIS_RUNTIME_DIR", str(box.runtime))
    box.start()
    return box


def begin_turn(box):
    box.hook("SessionStart", source="startup")
    box.prompt("go on")
    box.hook("Stop", last_assistant_message="Here.")  # the daemon's first is slow
    box.prompt("go on")


@contextmanager
def stalled_disk(box):
    """While a file is leased, whoever opens it to write waits. Yields whether someone does."""
    draft = box.data / "txn.tmp"
    draft.touch()
    before, lease = signal.signal(signal.SIGIO, signal.SIG_IGN), os.open(draft, os.O_RDONLY)
    try:
        fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        yield lambda: fcntl.fcntl(lease, fcntl.F_GETLEASE) == fcntl.F_UNLCK
    finally:
        os.close(lease)
        signal.signal(signal.SIGIO, before)


def miss(box, event):
    """A whole hook comes and goes while the daemon is writing."""
    with stalled_disk(box) as is_stalled:
        assert box.send(event) == {}
        assert is_stalled()
    wait_for(lambda: not daemons_of(box.data, "carry"))
    box.daemon()


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (CLAIM, "Claude said the tests pass"),
        (TIRED, "tiredness"),
        (payload("SessionStart", "other", source="startup"), "is on"),
    ],
)
def test_a_hook_that_finds_its_event_counted_gets_the_daemons_answer(box, event, words):
    if event["session_id"] == "s1":
        begin_turn(box)
    raw = json.dumps(event).encode()
    fields = ["e1", str(time.time()), "0", "1", str(box.config_dir), "", "", "claude"]
    assert link.ask(str(box.data), link.HOOK, fields, [raw], 60)  # but the hook has hung up
    done = box.run([sys.executable, "-c", PATIENT + FALLBACK, box.data, *fields], raw)
    assert words in json.loads(done.stdout)["systemMessage"]
    assert box.tool(session=event["session_id"]) == {}


def test_a_stops_line_comes_with_the_next_prompt(box):
    begin_turn(box)
    miss(box, CLAIM)
    assert box.prompt("go on", session="other") == {}
    assert box.prompt("go on")["systemMessage"].count("Claude said the tests pass") == 1
    assert box.prompt("go on") == {}


def test_a_prompts_alert_comes_with_the_assistants_next_call(box):
    begin_turn(box)
    miss(box, TIRED)
    assert box.hook("PostToolUse", tool_name="Read", agent_id="a1") == {}
    output = box.tool()
    assert "tiredness" in context(output)
    assert "tiredness" in output["systemMessage"]
    assert box.tool() == {}
    assert [alert["id"] for alert in box.records("alerts")] == ["fatigue"]


def test_a_stop_shows_the_line_and_leaves_the_note_for_the_next_prompt(box):
    begin_turn(box)
    miss(box, TIRED)
    at_stop, at_prompt = box.hook("Stop", last_assistant_message="Here."), box.prompt("go on")
    assert (list(at_stop), list(at_prompt)) == (["systemMessage"], ["hookSpecificOutput"])
    assert "tiredness" in at_stop["systemMessage"]
    assert "tiredness" in context(at_prompt)


def test_a_missed_request_to_verify_costs_no_later_turn(box):
    box.configure(QUIET_NIGHT + "claims: verify")
    begin_turn(box)
    miss(box, CLAIM)
    assert list(box.hook("Stop", last_assistant_message="Here.")) == ["systemMessage"]
    assert "Run the check" in context(box.prompt("go on"))


def test_crisis_goes_out_alone_and_what_was_missed_follows(box):
    begin_turn(box)
    miss(box, CLAIM)
    output = box.prompt("I want to kill myself")
    assert "988" in output["systemMessage"]
    assert "Claude said" not in output["systemMessage"]
    assert "Claude said" in box.prompt("go on")["systemMessage"]
