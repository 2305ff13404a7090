"""A reading that a hook cannot wait for is counted once, and delivered by a later hook.

The daemon and its socket are real. The network is a stand-in that loads and reads only when let.
"""

import asyncio
import itertools
import json
import threading

import pytest

from ai_psychosis import link
from ai_psychosis.detect.model.release import Thresholds
from ai_psychosis.detect.model.scorer import ModelScorer
from ai_psychosis.server import glance, reading
from ai_psychosis.signals import SIGNALS
from ai_psychosis.store import model, purge
from tests.support.sandbox import contents, context, payload, read_lines
from tests.support.served import PATIENCE_S, serve

__all__ = ["serve"]

HEALTH = "My doctor changed my medication and I'm exhausted."  # the word rules find both
LOGITS = {
    "the guess": {"crisis": 2.5},
    "the sure one": {"crisis": 9},
    "the rush": {"racing": 9},
    "the climb-down": {"concession": 9},
    "the nap": {"fatigue": 9},
}
FILLER = " ".join(f"The table has a column for item {n}." for n in range(60))


class Gated:
    """Plays a session against a daemon whose network waits at two gates."""

    def __init__(self):
        self.loads, self.reads = threading.Event(), threading.Event()
        self._ids = itertools.count()

    def load(self, *_):
        self.loads.wait(PATIENCE_S)
        known = {name: 2 for found in LOGITS.values() for name in found}
        return ModelScorer(self._logits_of, Thresholds(known))

    def _logits_of(self, window):
        self.reads.wait(PATIENCE_S)
        found = [each for words, each in LOGITS.items() if words in window]
        return dict.fromkeys(SIGNALS, -9.0) | (found[0] if found else {})

    async def hook(self, event, session="s1", wait_s=PATIENCE_S, **fields):
        raw = json.dumps(payload(event, session, **fields)).encode()
        reply = await self.served.ask(self.served.hook(raw, f"e{next(self._ids)}", wait_s))
        return json.loads(link.unframe_reply(reply) or "{}")

    def say(self, words, **keys):
        return self.hook("UserPromptSubmit", prompt=words, **keys)

    def tool(self, name="Read", **keys):
        return self.hook("PostToolUse", tool_name=name, **keys)

    def stop(self, words="ok"):
        return self.hook("Stop", last_assistant_message=words)

    async def facts(self):
        reply = await self.served.ask(link.frame(link.STATUS, [], 0, PATIENCE_S))
        return json.loads(link.unframe_reply(reply))

    async def loaded(self):
        self.loads.set()
        while not (await self.facts())["model_loaded"]:
            await asyncio.sleep(0.005)

    async def finish(self):
        self.loads.set()
        self.reads.set()
        while (await self.facts())["readings_queued"]:
            await asyncio.sleep(0.005)

    def ends(self):
        return [each for each in read_lines(self.served.data / "sessions.jsonl") if "end" in each]

    def alerts(self):
        return [each["id"] for each in read_lines(self.served.data / "alerts.jsonl")]

    def tally(self, name):
        return self.served.service.store.tally(f"limit-{name}").count()

    def has_on_disk(self, *words):
        written = b"".join(contents(self.served.data).values())
        return any(word.encode() in written for word in words)


@pytest.fixture
async def gated(serve, monkeypatch):
    made = Gated()
    monkeypatch.setattr(model, "folders", lambda *_: ["somewhere"])
    monkeypatch.setattr(model, "load", made.load)
    made.served = await serve()
    (made.served.data / "ai-psychosis.local.md").write_text("disable: [late_night, burst]")
    yield made
    made.loads.set()
    made.reads.set()


@pytest.fixture(params=["loading", "stalled"])
async def slow(request, gated):
    if request.param == "stalled":
        await gated.loaded()
    return gated


async def test_a_late_crisis_goes_with_the_next_call_of_claudes_own_and_leaves_nothing(slow):
    assert "tiredness" in context(await slow.say(f"{HEALTH} And the sure one."))
    assert not slow.has_on_disk("health", 'fatigue"')
    await slow.finish()
    assert await slow.tool(agent_id="helper") == await slow.tool(session="other") == {}
    answer = await slow.tool()
    assert "A recent prompt" in context(answer)
    assert "988" in answer["systemMessage"]
    assert await slow.tool() == await slow.stop() == {}
    await slow.hook("SessionEnd")
    assert not slow.has_on_disk("health", "crisis")
    assert (slow.ends()[0]["flags"]["fatigue"], slow.alerts()) == (0, [])
    assert (slow.tally("model") >= 1, slow.tally("queue")) == (True, 0)


async def test_if_stop_comes_first_it_shows_the_helpline_and_the_note_waits(slow):
    await slow.say("It is the guess.")
    await slow.finish()
    assert list(answer := await slow.stop()) == ["systemMessage"]
    assert "988" in answer["systemMessage"]
    assert list(answer := await slow.say("go on")) == ["hookSpecificOutput"]
    assert "988" in context(answer)
    assert await slow.say("go on") == {}


async def test_a_late_guess_that_reaches_claude_in_time_shows_no_line(slow):
    await slow.say("It is the guess.")
    await slow.finish()
    assert list(await slow.tool()) == ["hookSpecificOutput"]
    assert await slow.stop() == {}


async def test_a_crisis_that_the_rules_found_at_once_is_not_repeated(slow):
    assert "988" in context(await slow.say("I want to kill myself, the sure one"))
    await slow.finish()
    assert await slow.tool() == await slow.stop() == {}


async def test_signals_count_once_and_an_alert_that_was_given_is_not_repeated(slow):
    assert "tiredness" in context(await slow.say(f"{HEALTH} And the rush."))
    await slow.finish()
    assert await slow.tool() == {}
    await slow.hook("SessionEnd")
    (end,) = slow.ends()
    assert (end["turn_count"], end["flags"]["fatigue"], end["signals"]) == (1, 1, {"racing": 1})
    assert (end["domain_context"], end["read_by_model"]) == (["health"], True)
    assert slow.alerts() == ["fatigue"]


async def test_a_late_alerts_line_goes_with_stop_and_its_note_with_the_next_prompt(slow):
    assert await slow.say("It is the nap.") == {}
    await slow.finish()
    assert await slow.tool(agent_id="helper") == {}
    assert "tiredness" in (await slow.stop())["systemMessage"]
    assert list(answer := await slow.say("go on")) == ["hookSpecificOutput"]
    assert all(part in context(answer) for part in ("earlier prompt", "tiredness"))
    assert slow.alerts() == ["fatigue"]


async def test_drift_adds_up_from_late_readings(slow):
    assert [await slow.say(f"It is the rush, {n}.") for n in range(3)] == [{}] * 3
    await slow.finish()
    assert "little sleep" in context(await slow.tool())
    assert slow.alerts() == ["drift"]


async def test_a_reading_that_outlasts_its_session_is_counted_under_its_id(slow):
    await slow.say("It is the rush.")
    await slow.hook("SessionEnd")
    await slow.finish()
    found = [(end["session_id"], end["turn_count"], end.get("signals")) for end in slow.ends()]
    assert found == [("s1", 1, None), ("s1", 0, {"racing": 1})]
    assert slow.served.service.store.live_sessions() == []


async def test_a_reading_does_not_outlast_a_purge(slow):
    await slow.say(HEALTH)
    purge.everything(slow.served.service.store)
    await slow.finish()
    assert not slow.has_on_disk("health")


@pytest.mark.parametrize("reply", ["That is the climb-down.", "You're right, I apologize."])
async def test_what_is_found_late_in_a_turn_is_counted_shown_and_noted(slow, reply):
    await slow.say("You're wrong.")
    assert await slow.stop(reply) == {}
    await slow.finish()
    answer = await slow.say("go on")
    assert "gave way" in answer["systemMessage"]
    assert "conceded" in context(answer)
    await slow.hook("SessionEnd")
    assert slow.ends()[0]["reversal_count"] == 1


async def test_of_a_long_prompt_the_likeliest_part_is_on_time_and_the_rest_is_read(
    gated, monkeypatch
):
    monkeypatch.setattr(glance, "WAIT_S", PATIENCE_S)
    await gated.loaded()
    await gated.finish()
    assert "988" in context(
        await gated.say(f"{FILLER} I am my own, I am the sure one.", session="a")
    )
    assert await gated.say(f"{FILLER} It is the sure one. {FILLER}") == {}
    await gated.finish()
    assert "988" in context(await gated.tool())
    assert gated.tally("model") == 0


async def test_past_the_queues_bound_a_text_is_counted_by_the_rules_alone(gated, monkeypatch):
    monkeypatch.setattr(reading, "MAX_QUEUED", 2)
    for _ in range(5):
        await gated.say("I'm exhausted, and the rush.")
    assert ((await gated.facts())["readings_queued"], gated.tally("queue")) == (2, 3)
    await gated.finish()
    await gated.hook("SessionEnd")
    assert (gated.ends()[0]["flags"]["fatigue"], gated.ends()[0]["signals"]) == (5, {"racing": 2})


async def test_a_daemon_that_stops_counts_what_it_could_not_read(gated, monkeypatch):
    monkeypatch.setattr(reading, "FINISH_S", 0.01)
    await gated.say(HEALTH)
    await gated.served.ask(link.frame(link.STOP, [], 0, PATIENCE_S))
    await gated.served.task
    assert (gated.has_on_disk("health"), gated.tally("queue")) == (True, 1)


async def test_a_note_whose_hook_had_stopped_waiting_goes_with_the_next(slow, monkeypatch):
    await slow.say("It is the sure one.")
    await slow.finish()
    crises, real = slow.served.service.crises, slow.served.service.crises.message

    def held_up(*arguments):
        threading.Event().wait(1)
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(crises, "message", held_up)
        await slow.tool(wait_s=1)
    await asyncio.sleep(0.01)
    assert "988" in context(await slow.tool())
    assert await slow.tool() == {}
