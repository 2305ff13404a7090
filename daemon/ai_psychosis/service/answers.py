"""Answers that may not have reached their hooks, kept in memory so that none is lost.

A busy disk can hold the daemon up until the hook has stopped waiting. The event then counts, and
its alerts are noted as given, so no one would work them out again. The hook asks for the answer
once more. If that is too late as well, the session's next hook says it.
"""

from msgspec import Struct, structs

from ..engine.events import End, Reply
from ..engine.wording import Message
from ..host.events import Heard

MAX_KEPT = 128  # of answers, and of sessions that are owed one


class Answer(Struct, frozen=True):
    session_id: str
    message: Message
    output: bytes


class Answers:
    def __init__(self) -> None:
        self._recent: dict[str, Answer] = {}  # by event id
        self._owed: dict[str, Message] = {}  # by session

    def keep(self, heard: Heard, message: Message, output: bytes) -> None:
        if heard.event_id and output:
            self._recent[heard.event_id] = Answer(heard.event.session_id, message, output)
            _forget_oldest(self._recent)

    def again(self, event_id: str, is_awaited: bool) -> bytes | None:
        """What was said to that event, if anything, and if its hook is still there to print it."""
        if not (answer := self._recent.pop(event_id, None)):
            return None
        if is_awaited:
            return answer.output
        late = structs.replace(answer.message, goes_on=False)  # its Stop is over
        self._owed[answer.session_id] = self._owed.pop(answer.session_id, Message()) + late
        _forget_oldest(self._owed)
        return None

    def take_owed(self, heard: Heard) -> Message:
        """As much of what its session is owed as this hook can deliver."""
        session_id = heard.event.session_id
        if heard.reaches_assistant or isinstance(heard.event, End):
            return self._owed.pop(session_id, Message())
        if isinstance(heard.event, Reply) and (owed := self._owed.get(session_id)):
            self._owed[session_id] = structs.replace(owed, for_person="")
            return Message(for_person=owed.for_person)
        return Message()


def _forget_oldest(kept: dict[str, Answer] | dict[str, Message]) -> None:
    if len(kept) > MAX_KEPT:
        del kept[next(iter(kept))]
