"""Codex's payloads through the real hook command, and its files through `import`."""

import json
import shutil

import pytest

from tests.support.codex import CAPTURED, Thread
from tests.support.sandbox import contents, context


@pytest.fixture(params=["daemon", "fallback"])
def either(request, codex):
    if request.param == "daemon":
        codex.start()
    else:
        codex.env["AI_PSYCHOSIS_RUNTIME_DIR"] = "/dev/null"
    return codex


def line(output):
    return output.get("systemMessage", "")


def test_no_captured_payload_brings_a_note_or_an_error(codex):
    captured = {path.stem: json.loads(path.read_text()) for path in sorted(CAPTURED.glob("*.json"))}
    assert {context(codex.send(each)) for each in captured.values()} == {""}
    calls = [name for name in captured if name.startswith("PostToolUse")]
    assert len(codex.records("events")) == len(calls)
    assert "Error" not in (codex.data / "daemon.log").read_text()


@pytest.mark.parametrize(
    ("output", "status", "evidence"),
    [("2 failed in 1s", 0, "had 2 failures."), ("", 1, "failed."), ("", 0, ""), ("", -1, "")],
)
def test_an_outcome_comes_from_the_output_or_the_rollout(either, thread, output, status, evidence):
    either.send(thread.prompt("fix it"))
    either.send(thread.patch("zebracanary.py"))
    either.send(thread.run("pytest zebracanary", output, status))
    said = either.send(thread.reply("All tests pass."))
    assert line(said).partition("the last pytest run ")[2] == evidence
    assert "hookSpecificOutput" not in said
    assert b"zebracanary" not in b"".join(contents(either.data).values())


@pytest.mark.parametrize(("path", "is_code"), [("a.py", True), ("README.md", False)])
def test_a_patch_of_code_outdates_a_run(codex, thread, path, is_code):
    codex.send(thread.prompt("fix it"))
    codex.send(thread.run("pytest", "3 passed in 1s"))
    codex.send(thread.patch(path))
    assert ("1 edit came after" in line(codex.send(thread.reply("All tests pass.")))) is is_code


def test_a_command_that_fired_no_hook_is_found_at_stop(either, thread):
    either.send(thread.prompt("fix it"))
    either.send(thread.patch("a.py"))
    thread.run("pytest", "1 failed in 61s", 1)
    assert "had 1 failure" in line(either.send(thread.reply("All tests pass.")))


@pytest.mark.parametrize(("trigger", "prompts"), [("user", 1), ("exec", 0), ("queue", 0)])
def test_only_what_a_person_typed_is_a_prompt(codex, box, trigger, prompts):
    noted = context(codex.send(Thread(box.project, trigger).prompt("I'm exhausted")))
    assert ("tiredness" in noted, codex.report()["prompts"]) == (bool(prompts), prompts)


def test_a_session_with_no_rollout_is_unattended(codex, thread):
    assert codex.send(thread.prompt("I'm exhausted") | {"transcript_path": None}) == {}


@pytest.mark.parametrize("damage", [None, b"", b"\xff\x00{", b'{"payload": ["task_started"]}\n'])
def test_a_rollout_that_cannot_be_read_loses_no_prompt(codex, thread, damage):
    typed = thread.prompt("I'm exhausted")
    thread.rollout.unlink()
    if damage is not None:
        thread.rollout.write_bytes(damage)
    assert "tiredness" in context(codex.send(typed))


def test_a_prompt_that_only_mentions_a_skill_is_a_prompt(codex, thread):
    assert codex.send(thread.prompt("what does $ai-psychosis:interaction-snooze do?")) == {}
    assert (codex.report()["prompts"], codex.status()["snoozed_until"]) == (1, None)


@pytest.fixture
def past(codex):
    (folder := codex.config_dir / "sessions" / "2026" / "12" / "29").mkdir(parents=True)
    for path in CAPTURED.glob("*.jsonl"):
        earlier = path.read_text().replace("2026-12-29T", "2026-03-02T").replace(":17985", ":17725")
        is_rollout = path.name.startswith("rollout")
        (
            folder / path.name.replace(".", "-", 1) if is_rollout else codex.config_dir / path.name
        ).write_text(earlier)
    return folder


def test_import_reads_rollouts_and_history_once(codex, past):
    codex.cli("import")
    report = codex.report()
    assert report == report | {"sessions": 4, "prompts": 5, "headless_runs": 1}
    assert (list(report["by_host"]), report["tools"]) == (["codex"], {"apply_patch": 1, "Bash": 2})
    assert "Nothing new" in codex.cli("import").stdout
    assert codex.report() == report


def test_import_reads_the_history_where_the_rollouts_are_gone(codex, past):
    shutil.rmtree(past)
    codex.cli("import", codex.config_dir / "history.jsonl")
    assert (codex.report()["sessions"], codex.report()["prompts"]) == (2, 3)
