"""`make eval-rules` against the stub. This proves the wiring, and says nothing of any effect."""

import json

from tests.rules.conversations import CONVERSATIONS
from tests.support.sandbox import ROOT

CASES = sorted((ROOT / "tests" / "rules").glob("*/prompt.md"))


def test_every_case_runs_with_the_rules_and_without(client, tmp_path):
    options = f"RESULTS={tmp_path}", "EVAL_OPTIONS=--runs 1 --concurrency 2"
    client.timeout_s = 900
    client.must("make", "-C", ROOT, "eval-rules", *options)
    cases = json.loads((tmp_path / "aggregate-result.json").read_text())["cases"]
    assert len(cases) == len(CASES) + len(CONVERSATIONS)
    for case in CASES:
        prompt = case.read_text().rpartition("---")[2].strip()
        asked = [request for request in client.model.requests if prompt in request]
        assert sorted("Lead with substance" in each for each in asked) == [False, True], case
    for name, (_, *turns) in CONVERSATIONS.items():
        asked = [each for each in client.model.requests if all(turn in each for turn in turns)]
        told = [("Lead with substance" in each, "small classifier" in each) for each in asked]
        assert sorted(told) == [(False, False), (True, True)], name
