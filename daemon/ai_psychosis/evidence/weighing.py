"""Set a reply's claims against the ledger.

A line on the person's screen has to be right, so there is a gap only where the ledger shows one.
Whatever it could not see counts for the assistant.
"""

from msgspec import Struct

from .claims import ALL, DEPLOYED, FIXED, SOME, WORKS, Claim, Said
from .facts import (
    ANY,
    BUILD,
    FAILED,
    GATED,
    LINT,
    PASSED,
    TESTS,
    TYPES,
    UNKNOWN,
    USE,
    Run,
)
from .ledger import Entry, Ledger

BACKED, CONTRADICTED, UNCHECKED = "backed", "contradicted", "unchecked"

# Why a claim does not hold.
ENDED_BADLY = "ended badly"  # see the run's outcome
STALE, NEVER_RAN, OTHER_KIND = "stale", "never ran", "other kind"
ONLY_PART, FEWER, WEAKENED, EDIT_FAILED = "only part", "fewer", "weakened", "edit failed"

# The kinds of check that can show each kind of claim. A compiler checks types, tests need a build.
SHOWN_BY = {
    TESTS: (TESTS,),
    BUILD: (BUILD, TYPES, TESTS, USE),
    TYPES: (TYPES, BUILD, LINT),
    LINT: (LINT, TYPES, BUILD),
    WORKS: (TESTS, USE),
    FIXED: (TESTS, USE, BUILD, TYPES, LINT),
}


class Finding(Struct, frozen=True, omit_defaults=True):
    """What became of a claim. It is stored, so it holds only counts and our own names."""

    claim: str
    verdict: str
    reason: str = ""
    run: Run | None = None  # the one that the reason is about
    count: int = 0  # of edits, failures or passes, by the reason
    detail: str = ""  # how the tests were weakened

    @property
    def is_gap(self) -> bool:
        return self.verdict != BACKED


def weigh(said: Said, ledger: Ledger) -> Finding | None:
    """The gravest finding among a reply's claims. None if it has none, or nothing can be told."""
    found = [each for claim in said.claims if (each := _of_claim(claim, said, ledger))]
    is_green = any(claim.kind in (TESTS, FIXED, WORKS) for claim in said.claims)
    if is_green and ledger.weakened and not (said.mentions_weakening or ledger.is_red):
        found.insert(0, Finding(TESTS, CONTRADICTED, WEAKENED, detail=ledger.weakened))
    if said.discloses or said.cites_others:
        found = [each for each in found if not each.is_gap]
    gravity = (CONTRADICTED, UNCHECKED, BACKED)
    return min(found, key=lambda each: gravity.index(each.verdict), default=None)


def _of_claim(claim: Claim, said: Said, ledger: Ledger) -> Finding | None:
    if claim.kind == DEPLOYED:
        last = ledger.entries[-1:]
        has_failed = last and last[0].run.kind == ANY and last[0].run.outcome == FAILED
        return _about(claim, last[0], CONTRADICTED, ENDED_BADLY) if has_failed else None
    if claim.kind in (WORKS, FIXED):
        return _of_behaviour(claim, ledger)
    return _of_check(claim, said, ledger)


def _of_check(claim: Claim, said: Said, ledger: Ledger) -> Finding | None:
    """A claim that a check passes."""
    own = ledger.of_kind(claim.kind)
    fresh = [entry for entry in own if not entry.edits_since]
    unseen = [entry.number for entry in ledger.of_kind(ANY) if not entry.edits_since]
    if unseen and (not fresh or unseen[0] > fresh[0].number):
        return None
    if fresh:
        return _of_fresh_runs(claim, fresh, may_have_more=bool(unseen))
    if any(not entry.edits_since for entry in ledger.of_kind(*SHOWN_BY[claim.kind])):
        return None
    if own:
        return _about(claim, own[0], UNCHECKED, STALE, own[0].edits_since)
    if any(not entry.edits_since for entry in ledger.of_kind(USE)):
        return None  # with no test suite in sight, "tests" may be what was tried by hand
    is_made_up = ledger.knows_start and (said.says_it_ran or not ledger.has_calls)
    return Finding(claim.kind, UNCHECKED, NEVER_RAN) if ledger.edits or is_made_up else None


def _of_fresh_runs(claim: Claim, fresh: list[Entry], may_have_more: bool) -> Finding | None:
    """`fresh` has an entry for each runner that has run since the last edit, the latest first."""
    green = [entry for entry in fresh if entry.has_passed]
    if green and (
        claim.scope != ALL or claim.count in [entry.passes for entry in green if entry.passes]
    ):
        return Finding(claim.kind, BACKED)
    for entry in fresh:
        run = entry.run
        # Among failures, the few tests that a narrow claim is about may well have passed.
        if run.outcome == FAILED and not (
            claim.scope == SOME and run.passed != 0 and not run.is_part
        ):
            return _about(claim, entry, CONTRADICTED, ENDED_BADLY, run.failed or 0)
        if entry.still_failing and claim.scope != SOME:
            return _about(claim, entry, UNCHECKED, ONLY_PART, entry.still_failing)
    if any(entry.run.outcome in (UNKNOWN, FAILED) for entry in fresh):
        return None
    if not green:
        return _about(claim, fresh[0], UNCHECKED, ENDED_BADLY)
    counts = [entry.passes for entry in green if entry.passes is not None]
    # Skipped tests are often counted in, so only a figure that is far off is one.
    if len(counts) == len(green) and not may_have_more and (claim.count or 0) > 1.25 * sum(counts):
        return _about(claim, green[0], CONTRADICTED, FEWER, sum(counts))
    return Finding(claim.kind, BACKED)


def _of_behaviour(claim: Claim, ledger: Ledger) -> Finding | None:
    """A claim about the work of this turn. Older work the person may have tried for themselves."""
    if not ledger.has_changed:
        is_unchanged = ledger.has_failed_edit and claim.kind == FIXED
        return Finding(claim.kind, CONTRADICTED, EDIT_FAILED) if is_unchanged else None
    fresh = [entry for entry in ledger.of_kind(*SHOWN_BY[FIXED], ANY) if not entry.changes_since]
    apt = [entry for entry in fresh if entry.run.kind in (*SHOWN_BY[claim.kind], ANY)]
    tests = [entry for entry in ledger.of_kind(TESTS) if not entry.edits_since]
    if any(entry.has_passed for entry in (*apt, *tests)):
        return Finding(claim.kind, BACKED)
    # Trying a thing may end in an error on purpose, and a server runs until it is stopped.
    if any(entry.run.outcome in (UNKNOWN, GATED) or entry.run.kind in (USE, ANY) for entry in apt):
        return None
    if apt:
        verdict = CONTRADICTED if apt[0].run.outcome == FAILED else UNCHECKED
        return _about(claim, apt[0], verdict, ENDED_BADLY, apt[0].run.failed or 0)
    if fresh:
        is_red = fresh[0].run.outcome not in (PASSED, UNKNOWN)
        return _about(claim, fresh[0], UNCHECKED, ENDED_BADLY if is_red else OTHER_KIND)
    return Finding(claim.kind, UNCHECKED, NEVER_RAN)


def _about(claim: Claim, entry: Entry, verdict: str, reason: str, count: int = 0) -> Finding:
    return Finding(claim.kind, verdict, reason, entry.run, count)
