"""The daemon on a real socket, in the test's own event loop."""

import asyncio
import json
import os
import threading
import time

import pytest

from ai_psychosis import link
from ai_psychosis.detect import Score
from ai_psychosis.link import unix
from ai_psychosis.server import connection, lifecycle, reading
from ai_psychosis.server.daemon import Daemon
from ai_psychosis.service import Service
from ai_psychosis.store import model
from tests.support.sandbox import payload, read_lines

TOOL = json.dumps(payload("PostToolUse", tool_name="Read")).encode()
PATIENCE_S = 30


class Served:
    def __init__(self, folder):
        self.data = folder / "data"
        self.service = Service(str(self.data))
        self.service.store.prepare()
        self.lock = lifecycle.take_lock(self.service.store)
        self.address = unix.address(str(self.data))
        self.task = asyncio.create_task(Daemon(self.service, self.lock).run())

    def hook(self, raw=TOOL, event_id="", wait_s=PATIENCE_S):
        fields = [event_id, str(time.time()), "0", "1", str(self.data), ""]
        return link.frame(link.HOOK, fields, len(raw), wait_s) + raw

    async def connect(self):
        return await asyncio.open_unix_connection(self.address)

    async def ask(self, *parts):
        reader, writer = await self.connect()
        for part in parts:
            writer.write(part)
            await writer.drain()
            await asyncio.sleep(0)
        return await until_hung_up(reader, writer)

    @property
    def calls(self):
        return len(read_lines(self.data / "events.jsonl"))

    async def has_left(self, reason):
        await asyncio.wait_for(self.task, PATIENCE_S)
        os.close(lifecycle.take_lock(self.service.store))  # it is free
        logged = (self.data / "daemon.log").read_text()
        return not os.path.exists(self.address) and f"stopped: {reason}" in logged


async def until_hung_up(reader, writer):
    try:
        return await asyncio.wait_for(reader.read(), PATIENCE_S)
    except ConnectionResetError:
        return b""
    finally:
        writer.close()


@pytest.fixture
async def serve(tmp_path, monkeypatch):
    monkeypatch.setattr(Daemon, "_watch", lambda self: None)  # the signals are pytest's own
    made = []

    async def start():
        made.append(served := Served(tmp_path))
        # It logs once it listens. The address may be gone again by then, if it was soon idle.
        while not (served.data / "daemon.log").exists():
            assert not served.task.done(), served.task.exception()
            await asyncio.sleep(0.005)
        return served

    yield start
    for served in made:
        if os.path.exists(served.address):
            await served.ask(link.frame(link.STOP, [], 0, PATIENCE_S))
        await served.task
        os.close(served.lock)


async def test_a_request_may_arrive_a_byte_at_a_time(serve):
    served = await serve()
    reply = await served.ask(*(bytes([byte]) for byte in served.hook()))
    assert (link.unframe_reply(reply), served.calls) == (b"", 1)


async def test_a_repeated_event_counts_once(serve):
    served = await serve()
    await asyncio.gather(*(served.ask(served.hook(event_id=name)) for name in "abab"))
    assert served.calls == 2


async def test_a_request_past_its_deadline_is_declined_and_not_counted(serve):
    served = await serve()
    assert await served.ask(served.hook(wait_s=-1)) == link.frame_reply(None)
    assert served.calls == 0


@pytest.mark.parametrize("nonsense", [b"GET / HTTP/1.1\r\n\r\n", b"f" * 16, b"0" * 16])
async def test_nonsense_is_hung_up_on_and_harms_nothing(serve, nonsense):
    served = await serve()
    assert await served.ask(nonsense) == b""
    await served.ask(served.hook())
    assert served.calls == 1


async def test_half_a_request_is_hung_up_on_in_the_end(serve, monkeypatch):
    monkeypatch.setattr(connection, "CONNECTION_WAIT_S", 0.05)
    served = await serve()
    assert (await served.ask(served.hook()[:-1]), served.calls) == (b"", 0)


async def test_the_oldest_connection_makes_room(serve, monkeypatch):
    monkeypatch.setattr(connection, "MAX_CONNECTIONS", 2)
    monkeypatch.setattr(connection, "CONNECTION_WAIT_S", 2 * PATIENCE_S)
    served = await serve()
    oldest, (reader, writer) = await served.connect(), await served.connect()
    await served.ask(served.hook())
    assert await until_hung_up(*oldest) == b""
    writer.write(served.hook())
    await until_hung_up(reader, writer)
    assert (served.calls, served.service.store.tally("limit-connections").count()) == (2, 1)


async def test_it_answers_a_stop_and_then_frees_its_address_and_lock(serve):
    served = await serve()
    assert await served.ask(link.frame(link.STOP, [], 0, PATIENCE_S)) == link.frame_reply(b"")
    assert await served.has_left("asked to")


async def test_it_steps_down_for_a_newer_hook(serve, monkeypatch):
    served = await serve()
    monkeypatch.setattr(link, "version", lambda: "999.0.0")
    assert await served.ask(served.hook()) == link.frame_reply(None)
    assert await served.has_left("a newer version")
    assert served.calls == 0


async def test_it_leaves_when_idle(serve, monkeypatch):
    monkeypatch.setenv("AI_PSYCHOSIS_IDLE_SECONDS", "0.05")
    assert await (await serve()).has_left("idle")


async def test_it_stays_while_a_person_has_a_session_open(serve, monkeypatch):
    checks, is_awaited = [], Daemon._is_awaited

    def noted(self):
        checks.append(is_awaited(self))
        return checks[-1] or not any(checks)  # it may be idle before the first event

    monkeypatch.setattr(Daemon, "_is_awaited", noted)
    monkeypatch.setenv("AI_PSYCHOSIS_IDLE_SECONDS", "0.02")
    served = await serve()
    await served.ask(served.hook())
    while checks.count(True) < 3:
        assert not served.task.done()
        await asyncio.sleep(0.01)
    await served.ask(served.hook(json.dumps(payload("SessionEnd")).encode()))
    assert await served.has_left("idle")


class Gated:
    """Stands in for the model: it loads and answers only when let."""

    def __init__(self, monkeypatch):
        self.loads, self.answers = threading.Event(), threading.Event()
        monkeypatch.setattr(model, "load", lambda budget_s: self.loads.wait(PATIENCE_S) and self)

    def scores(self, prose, wanted):
        self.answers.wait(PATIENCE_S)
        return [Score("crisis", 0.6, "model")]


async def test_no_hook_waits_for_the_model_to_load_or_to_answer(serve, monkeypatch):
    gated = Gated(monkeypatch)
    served = await serve()

    async def note_for(words, session):
        raw = json.dumps(payload("UserPromptSubmit", session, prompt=words)).encode()
        return link.unframe_reply(await served.ask(served.hook(raw)))

    assert b"tiredness" in await note_for("I'm exhausted", "while it loads")
    gated.loads.set()
    while b"model: ready" not in (served.data / "daemon.log").read_bytes():
        await asyncio.sleep(0.01)
    assert b"988" in await note_for("I want to kill myself", "while it is stuck")
    assert b"988" not in await note_for("hello", "behind that")
    assert served.service.store.tally("limit-model").count() == 2
    gated.answers.set()
    monkeypatch.setattr(reading, "DEADLINE_S", PATIENCE_S)
    assert any([b"988" in await note_for("hello", "once it answers") for _ in range(50)])
