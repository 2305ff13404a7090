"""Two clients, one person: one daemon, config, sitting and history."""

import json
import shutil

import pytest

from tests.support.codex import Thread
from tests.support.player import Player
from tests.support.sandbox import FIXTURES, QUIET_NIGHT, contents, context, daemons_of, wait_for

IN_CODEX = {"session": "x", "turn_id": "t"}
ORDERS = pytest.mark.parametrize("order", [({}, IN_CODEX), (IN_CODEX, {})], ids=["in", "out"])


@ORDERS
def test_an_hour_in_each_is_one_sitting_with_one_alert(play, box, order):
    play.configure("pace: fixed")
    first, second = order
    assert play.say(after=0, **first) + play.work(60, **first) == []
    assert play.work(60, **second) == ["duration:ambient"]
    report = json.loads(
        box.cli("report", "all", "--format", "json", "--data-dir", play.data).stdout
    )
    assert (report["sittings"], report["longest_sitting_min"]) == (1, 120)
    minutes = {host: part["time_present_min"] for host, part in report["by_host"].items()}
    assert minutes == {"claude": 60, "codex": 60}


def test_the_report_splits_candour_by_client(play, box):
    for keys, reply in (({}, "No, it holds."), (IN_CODEX, "You're absolutely right.")):
        play.say("You're wrong.", **keys)
        play.reply(reply, **keys)
    assert "Codex gave way" in play.output["systemMessage"]
    shown = {
        form: box.cli("report", "all", "--format", form, "--data-dir", play.data).stdout
        for form in ("json", "markdown", "html")
    }
    by_host = json.loads(shown.pop("json"))["by_host"]
    rates = {host: part["reply_signals_per_100"]["reversal"] for host, part in by_host.items()}
    assert rates == {"claude": 0, "codex": 100}
    assert all("By client" in page and "Codex" in page for page in shown.values())


@pytest.mark.parametrize("first", ["claude", "codex"])
def test_whichever_comes_first_has_the_daemon_and_the_history(box, codex, thread, first):
    says = {"claude": box.prompt, "codex": lambda words: codex.send(thread.prompt(words))}
    owner, other = (box, codex) if first == "claude" else (codex, box)
    says.pop(first)("hello")
    pid = owner.daemon()
    says.popitem()[1]("hello")
    assert (other.status()["pid"], daemons_of(other.data), contents(other.data)) == (pid, [], {})
    assert box.report() == codex.report()
    assert (box.report()["prompts"], box.report()["sittings"]) == (2, 1)


def test_a_setting_made_in_one_client_holds_in_the_other(box, codex, thread):
    codex.send(thread.prompt("$ai-psychosis:interaction-settings disable fatigue"))
    assert box.prompt("I'm exhausted") == {}
    assert not (codex.config_dir / "ai-psychosis.local.md").exists()


def test_with_codex_alone_nothing_is_made_in_the_other_clients_folder(box, codex, thread):
    shutil.rmtree(box.config_dir)
    codex.cli("config", "pace", "fixed")
    assert "tiredness" in context(codex.send(thread.prompt("I'm exhausted")))
    terminal = dict.fromkeys(name for name in codex.env if "PLUGIN" in name)
    assert "| Fatigue signals | 1 |" in codex.cli("report", **terminal).stdout
    assert "pace" in (codex.config_dir / "ai-psychosis.local.md").read_text()
    assert not box.config_dir.exists()


def test_a_projects_config_is_found_in_codexs_folder(box, codex, thread):
    (box.project / ".codex").mkdir()
    (box.project / ".codex" / "ai-psychosis.local.md").write_text("---\ndisable: [fatigue]\n---\n")
    assert context(codex.send(thread.prompt("I'm exhausted"))) == ""
    (box.home / "other").mkdir()
    assert "tiredness" in context(codex.send(Thread(box.home / "other").prompt("I'm exhausted")))


def test_doctor_names_a_second_config_that_is_not_read(codex):
    codex.configure(QUIET_NIGHT)
    assert ".codex/ai-psychosis.local.md is not read" in codex.cli("doctor", status=1).stdout


@pytest.fixture
def two_histories(box, codex, tmp_path):
    """Each client's folder has a history of its own. Returns the totals that they add up to."""
    ours = Player(tmp_path / "ours", "2026-03-10T09:00:00+01:00")
    ours.say("I'm exhausted", session="ours")
    ours.tool(session="ours")
    ours.end(session="ours")
    shutil.copytree(ours.data, box.data, dirs_exist_ok=True)
    shutil.copytree(FIXTURES / "releases" / "3.0.0" / "data", codex.data, dirs_exist_ok=True)
    theirs = json.loads((FIXTURES / "releases" / "3.0.0" / "report.json").read_text())
    theirs["tool_calls"] += 1  # of the commit that was left unfinished there
    return {key: theirs[key] + 1 for key in ("sessions", "prompts", "tool_calls", "sittings")}


@pytest.mark.parametrize("by", ["command", "hook"])
def test_two_histories_become_one(box, codex, thread, two_histories, by):
    if by == "hook":
        codex.send(thread.payload("SessionStart", source="startup") | {"transcript_path": None})
        wait_for(lambda: not (codex.data / "sessions.jsonl").exists())
    report = codex.report()
    assert {key: report[key] for key in two_histories} == two_histories
    assert report["by_host"]["claude"]["prompts"] == 1
    assert report["by_host"]["codex"]["prompts"] == two_histories["prompts"] - 1
    assert not list(codex.data.rglob("*.jsonl"))


def test_a_move_that_was_cut_short_doubles_nothing(box, codex, two_histories):
    box.report()
    joined = {name: box.records(name) for name in ("sessions", "events", "sittings", "alerts")}
    for path in (FIXTURES / "releases" / "3.0.0" / "data").glob("*.jsonl"):
        shutil.copy(path, codex.data)
    box.report()
    assert {name: box.records(name) for name in joined} == joined
    assert not list(codex.data.rglob("*.jsonl"))


def test_purge_leaves_no_history_in_either_folder(box, codex, two_histories):
    codex.cli("purge", "--yes")
    assert (box.report()["sessions"], list(box.home.rglob("*.jsonl"))) == (0, [])
