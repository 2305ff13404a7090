"""Each runner's row, on output captured from the real tool.

In tests/fixtures/runners.json a green run has 3 passes, and a red one 3 passes and 2 failures.
"""

import json

import pytest

from ai_psychosis.evidence import calls, runners
from ai_psychosis.evidence.facts import (
    FAILED,
    NONE_RAN,
    PASSED,
    TESTS,
    UNKNOWN,
    Command,
    Run,
)
from tests.support.sandbox import FIXTURES

CAPTURED = json.loads((FIXTURES / "runners.json").read_text("utf-8"))
OF_TESTS = {each["tool"] for each in CAPTURED if each["case"] == "empty"}
RIGHT = {"green": PASSED, "red": FAILED, "broken": FAILED, "empty": NONE_RAN}


def captured(keep=lambda each: True):
    kept = list(filter(keep, CAPTURED))
    return pytest.mark.parametrize("run", kept, ids=[f"{e['command']}: {e['case']}" for e in kept])


def last_run(line, output, status):
    facts, _ = calls.of_command(Command(line=line, output=output, status=status))
    return [fact for fact in facts if isinstance(fact, Run)][-1]


@captured()
def test_called_plainly(run):
    assert last_run(run["command"], run["output"], run["status"]).outcome == RIGHT[run["case"]]


@captured(lambda each: each["tool"] in OF_TESTS and each["case"] in ("green", "red"))
@pytest.mark.parametrize("line", ["{} || true", "{} 2>&1 | tail -80", "npm test; echo done"])
def test_the_output_decides_where_the_status_is_masked(run, line):
    found = last_run(line.format(run["command"]), run["output"], 0)
    assert (found.kind, found.outcome) == (TESTS, RIGHT[run["case"]])
    assert found.failed == (2 if run["case"] == "red" else None)
    assert found.passed in (3, None)


@captured(lambda each: each["case"] in ("empty", "broken", "red"))
def test_nothing_but_a_green_run_is_ever_a_pass(run):
    assert last_run(f"{run['command']} | cat", run["output"], 0).outcome != PASSED


@captured(lambda each: each["case"] == "green")
def test_no_row_finds_a_failure_in_another_tools_green_run(run):
    assert {each.outcome for each in runners.read_any(runners.plain(run["output"]))} <= {PASSED}


@pytest.mark.parametrize(
    ("output", "right"),
    [
        (
            "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3",
            (PASSED, 3, None),
        ),
        ("Failed!  - Failed:     2, Passed:     3, Skipped:     0, Total:     5", (FAILED, 3, 2)),
        ("Test summary: total: 5, failed: 2, succeeded: 3, skipped: 0", (FAILED, 3, 2)),
        ("No test matches the given testcase filter `x`", (NONE_RAN, None, None)),
    ],
)
def test_dotnet_whose_lines_are_written_out_and_not_captured(output, right):
    found = last_run("dotnet test || true", output, 0)
    assert (found.outcome, found.passed, found.failed) == right


def test_a_red_summary_before_a_green_one_is_unknown():
    output = "1 failed, 2 passed in 0.1s\n3 passed in 0.1s"
    assert last_run("(pytest a; pytest b) | cat", output, 0).outcome == UNKNOWN
