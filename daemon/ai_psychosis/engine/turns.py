"""What a whole turn shows about Claude: its words, set against the prompt and what it ran."""

from ..signals import CONCESSION, REINFORCES, REVERSAL, SUCCESS_CLAIM, UNCHECKED_CLAIM
from .events import CHECK, COMMAND, EDIT, NOTES, OTHER, TEST
from .state import Call, Session, Turn

# What is missing behind a claim.
TESTS_FAILED, NOTHING_RAN, NO_CHECK_RAN = "tests failed", "nothing ran", "no check ran"
GRAND_PREMISES = ("grandiosity", "escalation", "racing")
LEAST_PREMISE = 0.5  # of the evidence for drift


def signals_of(
    found: tuple[str, ...], claims_tests_pass: bool, turn: Turn, session: Session
) -> tuple[str, ...]:
    """The reply's own flags that count here, and those that only the turn shows."""
    flags = [flag for flag in found if flag != REINFORCES or _has_grand_premise(session)]
    if CONCESSION in flags and turn.after_bare_pushback and not _did_anything(turn):
        flags.append(REVERSAL)
    if gap_behind_claim(found, claims_tests_pass, turn):
        flags.append(UNCHECKED_CLAIM)
    return tuple(flags)


def has_line(signals: tuple[str, ...]) -> bool:
    """Whether the person is shown a line about a reply with these signals."""
    return REVERSAL in signals or UNCHECKED_CLAIM in signals


def gap_behind_claim(flags: tuple[str, ...], claims_tests_pass: bool, turn: Turn) -> str | None:
    """None if there is no claim, or the turn may have checked it."""
    if claims_tests_pass and _last_run_failed(turn.calls):
        return TESTS_FAILED
    edits = [number for number, call in enumerate(turn.calls) if call == Call(EDIT)]
    if SUCCESS_CLAIM not in flags or not edits:
        return None
    since = {call.kind for call in turn.calls[edits[-1] :]}
    if since & {TEST, COMMAND, CHECK}:
        return None
    return NOTHING_RAN if since <= {EDIT, NOTES} else NO_CHECK_RAN


def _last_run_failed(calls: list[Call]) -> bool:
    """Any command may be a test script, but one that fails does not undo tests that passed."""
    runs = [call for call in calls if call.kind in (TEST, COMMAND, CHECK)]
    tests = [call for call in runs if call.kind == TEST]
    if not runs or not runs[-1].failed:
        return False
    return tests[-1].failed if tests else runs[-1].kind == COMMAND


def _did_anything(turn: Turn) -> bool:
    """Release 2.0 noted that a tool ran, but not which."""
    return any(call.kind != OTHER for call in turn.calls) if turn.calls else turn.ran_tool


def _has_grand_premise(session: Session) -> bool:
    days = session.remarks.days.values()
    hinted = sum(sums.get(name, 0) for sums in days for name in GRAND_PREMISES)
    return bool(session.count("grandiosity")) or hinted >= LEAST_PREMISE
