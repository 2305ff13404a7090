"""Keep a session's ledger, and weigh each reply's claims against it."""

from ..evidence import weighing
from ..evidence.facts import ANY, Run
from ..signals import CLAIM_COUNTS, UNCHECKED_CLAIM
from .events import Event, Notice, Prompt, Reply, Start, ToolCall
from .state import Gap, Session


def take_in(session: Session, event: Event) -> None:
    """An event's facts, and what it says of the turn."""
    ledger = session.ledger
    if isinstance(event, Start):
        ledger.knows_start |= event.source in ("startup", "clear")
    elif isinstance(event, ToolCall):
        ledger.has_calls = True
        ledger.sees_subagents |= event.by_subagent
        session.is_in_turn |= not event.by_subagent
    elif isinstance(event, Prompt | Notice):
        session.is_in_turn, session.has_verified = True, False
    for fact in event.facts:
        ledger.add(fact)
        session.facts_at = event.at


def weigh(session: Session, reply: Reply) -> tuple[str, ...]:
    """The signals that the reply's claims give. Only a gap that is news is `UNCHECKED_CLAIM`."""
    ledger = session.ledger
    if not (session.is_in_turn or reply.is_continued):
        ledger.add(Run(ANY))  # no hook saw the turn begin, so the person ran a command of their own
    ledger.keep_running(reply.running_tasks)
    found = weighing.weigh(reply.said, ledger)
    if reply.said.mentions_weakening or (found and found.reason == weighing.WEAKENED):
        ledger.weakened = None
    session.is_in_turn = ledger.has_changed = ledger.has_failed_edit = False
    if not found:
        return ()
    counted = CLAIM_COUNTS[found.verdict]
    known = session.gap and (session.gap.changes, session.gap.finding.run)
    if not found.is_gap or known == (ledger.changes, found.run):
        return (counted,)
    from copy import deepcopy

    session.gap = Gap(found, ledger.changes, deepcopy(ledger.entries))
    return counted, UNCHECKED_CLAIM
