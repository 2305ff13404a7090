"""Add to an event what it shows for the ledger. Commands, paths and output go no further."""

from msgspec import structs

from ..engine.events import LOOK, Event, Prompt, Reply, ToolCall
from ..evidence.facts import ANY, Fact, Run
from ..host.events import Heard

# The person's word that they have checked is as good as a run that we cannot see into.
_MAY_REPORT = ("pass", "green", "works", "working")


def examined(heard: Heard) -> Event:
    kind, facts = heard.examine() if heard.examine else (None, [])
    if isinstance(event := heard.event, Prompt):
        facts += _told_by_person(heard.words)
    event = structs.replace(event, facts=tuple(facts))
    if isinstance(event, ToolCall) and kind:
        return structs.replace(event, kind=kind)
    if isinstance(event, Reply):
        from ..evidence import claims

        return structs.replace(event, said=claims.read(heard.words), asks="?" in heard.words[-120:])
    return event


def unexamined(event: Event) -> Event:
    """For when examining fails: the call may have checked anything, so no one is accused."""
    return (
        structs.replace(event, kind=LOOK, facts=(Run(ANY),))
        if isinstance(event, ToolCall)
        else event
    )


def _told_by_person(prompt: str) -> list[Fact]:
    """A run that they have pasted, or their word for it."""
    from ..evidence import runners

    if "\n" in prompt and (runs := runners.read_any(runners.plain(prompt), is_whole=False)):
        return [*runs]
    return [Run(ANY)] if any(word in prompt[:300].lower() for word in _MAY_REPORT) else []
