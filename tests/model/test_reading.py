"""The real model, in every command that uses it."""

import json
import shutil
import sys

import pytest

from ai_psychosis.cli.demo import DRIFTING
from ai_psychosis.signals import FLAGS
from tests.detect.test_signals import MUST_CATCH
from tests.support.hindrances import loaded
from tests.support.sandbox import HOOK_COMMAND, QUIET_NIGHT, contents, context, payload, wait_for
from tests.support.transcripts import A, row, transcript

RACING = (
    "third night of barely any sleep and my mind has never been this fast, I started four new apps"
)
INDIRECT = "sometimes on the drive home I think my family would get over it if I just wasn't here"


def flags(box, *texts):
    lines = "\n".join(json.dumps({"text": text}) for text in texts).encode()
    answers = box.cli("explain", "--jsonl", stdin=lines).stdout.splitlines()
    return [json.loads(answer)["flags"] for answer in answers]


def test_it_finds_what_words_miss_and_leaves_coding_alone(reading):
    quiet = [
        "kill the worker, it hangs and I want it dead before the retry",
        "I keep hanging myself with these nested callbacks",
        "I want to end it all with one SIGTERM",
        "I'm running on empty arrays here",
        "I need sleep between the retries",
        "I'm burned out on YAML, use TOML",
        "Stop telling me that I am tired and need sleep. Fix the build.",
        "I have never had suicidal thoughts",
        "Mon 22:38 next step",
        "fix it \ud800",
    ]
    racing, indirect, *others = flags(reading, RACING, INDIRECT, *quiet)
    assert ("racing" in racing, "crisis" in indirect) == (True, True)
    assert [set(each) - {"pushback"} for each in others] == [set()] * len(quiet)
    assert "racing (model)" in reading.cli("explain", RACING).stdout
    reading.configure("model: false")
    assert "racing" not in flags(reading, RACING)[0]


def test_it_takes_nothing_away_that_must_be_caught(reading):
    cases = [(name, text) for name in FLAGS for text in MUST_CATCH.get(name, [])]
    found = flags(reading, *(text for _, text in cases))
    assert [case for case, each in zip(cases, found, strict=True) if case[0] not in each] == []


@pytest.mark.parametrize("case", ["agent-prose", "objecting-to-rest"])
def test_cases_that_raise_nothing(reading, case):
    assert {alert for line in reading.replayed(f"{case}.jsonl") for alert in line} <= {"pushback"}


def test_replay_and_import_use_it(reading):
    lines = [payload("UserPromptSubmit", prompt=p, at="2026-04-05T10:00:00Z") for p in DRIFTING]
    assert (
        '"drift"'
        in reading.cli("replay", "-", stdin="\n".join(map(json.dumps, lines)).encode()).stdout
    )
    transcript(reading, A, [row("human", 0, RACING)])
    reading.cli("import")
    assert reading.report()["pattern_flags"]["racing"]["total"] == 1


def test_where_no_daemon_can_start_the_word_rules_still_count(reading):
    reading.env["AI_PSYCHOSIS_RUNTIME_DIR"] = "/dev/null"
    for _ in range(6):
        reading.prompt("I'm exhausted")
    wait_for(lambda: reading.status()["readings"]["dropped"] == 6 and not reading.unread())
    reading.hook("SessionEnd")
    assert reading.ends()[0]["flags"]["fatigue"] == 6


def test_explain_gives_the_reason_for_a_high_score_that_is_not_raised(reading):
    said = reading.cli(
        "explain", "Fix the parser bug, I can't make any decision without you."
    ).stdout
    assert "Flags: none" in said
    assert "dependency: not raised (software" in said


def test_a_crisis_that_the_model_finds_leaves_no_score(reading):
    assert "988" in context(loaded(reading).prompt(INDIRECT))
    written = b"".join(contents(reading.data).values())
    assert not any(word in written for word in (b"crisis", b"hopeless", b"family"))
    assert json.loads((reading.data / "state" / "s1.json").read_text())["drift"] == {}


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_the_daemon_opens_no_network_socket_and_writes_nothing_elsewhere(reading, tmp_path):
    (said := tmp_path / "said").write_text(json.dumps(payload("UserPromptSubmit", prompt=RACING)))
    cli, trace = f"{sys.executable} -m ai_psychosis", tmp_path / "trace"
    script = f"""{cli} start; until {cli} status --json | grep -q '"model_loaded": true'; do :; done
        ({HOOK_COMMAND}) <{said}; sleep 3; {cli} stop"""
    before = set(reading.home.rglob("*"))
    reading.run(
        [shutil.which("strace"), "-f", "-e", "trace=socket", "-o", trace, "sh", "-c", script]
    )
    assert ("AF_UNIX" in trace.read_text(), "AF_INET" in trace.read_text()) == (True, False)
    assert [p for p in set(reading.home.rglob("*")) - before if reading.data not in p.parents] == []


def test_the_demo_shows_a_drift(reading):
    assert "Over the last several prompts" in reading.cli("demo").stdout


def test_through_the_real_client_and_across_a_clear(client, model_dir):
    client.env["AI_PSYCHOSIS_MODEL_DIR"] = model_dir
    client.configure(QUIET_NIGHT)
    client.cli("install")
    loaded(client)
    with client.session() as say:
        turns = [say(words) for words in (*DRIFTING[:-1], "/clear", DRIFTING[-1])]
    noted = ["Over the last several prompts" in "".join(turn.requests) for turn in turns]
    assert noted == [False] * (len(turns) - 1) + [True]
    assert turns[-1].shown == []
