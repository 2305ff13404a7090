"""Into the real Codex and out again, alone and beside the real Claude Code."""

import sys

import pytest

from tests.host.client import CLIENT_BIN, PLUGIN_ID
from tests.host.conftest import client
from tests.host.test_routes import repository, with_python
from tests.support.sandbox import daemons_of, wait_for

__all__ = ["client", "repository"]


def test_install_finds_codex_and_uninstall_keeps_the_history(codex):
    assert "not installed in Codex" in codex.cli("doctor", status=1).stdout
    for _ in range(2):
        assert "your next Codex session" in codex.cli("install").stdout
    with codex.session() as say:
        assert "tiredness" in say("I'm exhausted").requests[0]
    assert "installed and trusted in Codex" in codex.cli("doctor").stdout
    assert "| Fatigue signals | 1 |" in codex.cli("report").stdout
    assert f"kept in {codex.data}" in codex.cli("uninstall").stdout
    wait_for(lambda: not daemons_of(codex.data))
    assert "Lead with substance" not in codex.exec("hello").requests[0]
    assert (codex.report()["prompts"], (codex.home / ".claude").exists()) == (1, False)
    codex.cli("install")
    codex.cli("uninstall", "--purge")
    assert not codex.data.exists()


def test_the_marketplace_alone(codex, repository):
    with_python(codex)
    codex.codex("plugin", "marketplace", "add", repository)
    codex.codex("plugin", "add", PLUGIN_ID)
    assert "does not trust its hooks" in codex.cli("doctor", status=1).stdout
    with codex.terminal() as terminal:
        terminal.wait("question of trust", lambda: terminal.has("Trust all"))
        terminal.press("2")
        terminal.read(0.3)
        terminal.press("\r")
        terminal.wait("prompt", lambda: terminal.has(f" · {codex.project}"))
        first = codex.turn(terminal, "hello")
        wait_for(lambda: not (codex.data / "setup" / "announced").exists(), 180)
        second = codex.turn(terminal, "I'm exhausted")
    assert ("Lead with substance" in first.requests[0], "tiredness" in second.requests[0]) == (1, 1)
    assert "in the background" in first.screen
    assert codex.run([codex.data / "ai-psychosisd", "doctor"]).returncode == 0
    codex.codex("plugin", "remove", PLUGIN_ID)
    assert codex.records("sessions")


@pytest.fixture
def both(codex, client):
    """Claude Code keeps its folder elsewhere, and both clients see the variable that says so."""
    (codex.config_dir / "ai-psychosis.local.md").unlink()
    codex.env["CLAUDE_CONFIG_DIR"] = client.env["CLAUDE_CONFIG_DIR"]
    codex.env["PATH"] = f"{CLIENT_BIN}:{codex.env['PATH']}"
    client.env |= {name: codex.env[name] for name in ("PATH", "AI_PSYCHOSIS_RUNTIME_DIR")}
    client.env["CODEX_HOME"] = str(codex.config_dir)
    assert "Claude Code or Codex" in client.cli("install").stdout
    return {"claude": client, "codex": codex}


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_two_clients_share_one_daemon_and_one_leaving_loses_nothing(both, first, second):
    pids = set()
    for name in (first, second):
        with both[name].session() as say:
            say("hello")
        pids.add(both[name].daemon())
    report = both[first].report()
    assert (len(pids), report["sittings"], set(report["by_host"])) == (1, 1, set(both))
    assert both[second].run([sys.executable, "-m", "ai_psychosis", "doctor"]).returncode == 0

    assert "still has it" in both[first].cli("uninstall", "--host", first, "--purge").stdout
    with both[second].session() as say:
        assert "tiredness" in say("I'm exhausted").requests[0]
    assert both[second].report()["prompts"] == 3
