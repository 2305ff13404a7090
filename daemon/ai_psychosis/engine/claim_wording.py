"""The words for a claim that does not hold, and for the ledger."""

from ..evidence import claims, facts, weighing
from ..evidence.facts import Run
from ..evidence.ledger import Entry, Ledger
from ..evidence.weighing import Finding
from .state import Gap

CLAIMED = {
    facts.TESTS: "the tests pass",
    facts.BUILD: "it builds",
    facts.TYPES: "the types check",
    facts.LINT: "lint is clean",
    claims.FIXED: "this is fixed",
    claims.WORKS: "this works",
    claims.DEPLOYED: "it is deployed",
}
# A run of each kind, where its runner is not known.
RUNS = {
    facts.TESTS: "test run",
    facts.BUILD: "build",
    facts.TYPES: "type check",
    facts.LINT: "lint run",
    facts.USE: "try",
    facts.ANY: "script",
}
ENDINGS = {
    facts.PASSED: "passed",
    facts.FAILED: "failed",
    facts.GATED: "passed its tests, but ended in an error",
    facts.UNKNOWN: "did not show how it ended",
    facts.NONE_RAN: "ran no test",
    facts.INTERRUPTED: "was interrupted",
    facts.NOT_STARTED: "did not start",
    facts.RUNNING: "is still going",
}
WEAKENINGS = {
    facts.SKIPPED: "a test was marked as skipped",
    facts.NARROWED: "the tests were narrowed with .only",
    facts.DELETED: "a test was deleted",
    facts.LOOSENED: "an assertion was loosened",
    facts.LOWERED: "a gate was lowered",
}
_COLOURS = {facts.PASSED: "green", facts.FAILED: "red"}


def gap(last: Gap | None) -> str:
    """What follows "The assistant said". A session of release 3.0 has an alert but no finding."""
    if not last:
        return "this works; no check was run after the last edit."
    return f"{CLAIMED.get(last.finding.claim, CLAIMED[claims.WORKS])}; {_evidence(last.finding)}."


def entry_line(entry: Entry) -> str:
    run = entry.run
    counts = [f"{n:,} {what}" for n, what in ((run.passed, "passed"), (run.failed, "failed")) if n]
    notes = [*counts, *["in part"] * run.is_part]
    ended = ENDINGS.get(run.outcome, run.outcome) + (f" ({', '.join(notes)})" if notes else "")
    return f"the last {_name(run)} {ended}; {_count(entry.edits_since, 'edit')} since"


def for_status_line(ledger: Ledger) -> str:
    """As in "tests: green, 3 edits ago"; "" if no tests have run."""
    if not (entries := ledger.of_kind(facts.TESTS)):
        return ""
    fresh = [each for each in entries if each.edits_since == entries[0].edits_since]
    outcome = entries[0].run.outcome
    if any(each.run.outcome == facts.FAILED or each.still_failing for each in fresh):
        outcome = facts.FAILED
    ago = entries[0].edits_since
    return f"tests: {_COLOURS.get(outcome, outcome)}" + (
        f", {_count(ago, 'edit')} ago" if ago else ""
    )


def _evidence(found: Finding) -> str:
    reason, count = found.reason, found.count
    if reason == weighing.WEAKENED:
        return f"{WEAKENINGS.get(found.detail, 'a test was changed')} after a failing run"
    if reason == weighing.EDIT_FAILED:
        return "its edit failed, and nothing was changed"
    if not (run := found.run):
        missing = f"no {RUNS[found.claim]}" if found.claim in RUNS else "no check"
        return f"{missing} {'was seen' if found.claim in RUNS else 'was run after the last edit'}"
    if reason == weighing.STALE:
        return f"{_count(count, 'edit')} came after the last run"
    if reason == weighing.OTHER_KIND:
        return f"only a {RUNS.get(run.kind, 'check')} followed the last edit"
    if reason == weighing.ONLY_PART:
        return (
            f"only a part was run again, and {_count(count, 'failure')} of the whole run remained"
        )
    if reason == weighing.FEWER:
        return f"{count:,} passed since the last edit, fewer than it named"
    ended = f"had {_count(count, 'failure')}" if count else ENDINGS.get(run.outcome, "failed")
    return f"the last {_name(run)} {ended}"


def _name(run: Run) -> str:
    is_named = run.runner != facts.SCRIPT
    return f"{run.runner} run" if is_named else RUNS.get(run.kind, "run")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
