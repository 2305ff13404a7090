"""The answer to `crisis`, at once or late. It may leave no trace, so what waits is in memory."""

from collections import deque

from msgspec import Struct

from ..engine.events import End, Reply
from ..engine.settings import EXPLICIT
from ..engine.wording import CRISIS_MESSAGE, LATE_CRISIS_NOTE, Message
from ..host.events import Heard

MAX_WAITING = 256  # sessions; one that is killed never collects its note


class Owed(Struct, frozen=True):
    """What a session has yet to be told of a crisis."""

    note: bool = False
    line: bool = False  # at once
    line_at_stop: bool = False  # only if the assistant finishes its turn without the note


class Crises:
    """`last_said` is what the last `message` covered, in case that never reaches its hook."""

    def __init__(self) -> None:
        self.last_said: Owed | None = None
        self._owed: dict[str, Owed] = {}  # by session
        self._held: deque[str] = deque(maxlen=MAX_WAITING)  # event ids

    def found_late(self, heard: Heard, level: str, given: str | None) -> None:
        """`given` is the level that the prompt's own hook gave, if any."""
        if given not in (level, EXPLICIT):
            self.hold(heard, Owed(note=not given, line=level == EXPLICIT, line_at_stop=True))

    def hold(self, heard: Heard, owed: Owed) -> None:
        """Keep it for the session's next hook. One event may come here by two ways."""
        if heard.event_id and heard.event_id in self._held:
            return
        self._held.append(heard.event_id)
        session_id = heard.event.session_id
        self._owed[session_id] = _both(self._owed.pop(session_id, Owed()), owed)
        if len(self._owed) > MAX_WAITING:
            del self._owed[next(iter(self._owed))]

    def message(self, heard: Heard, level: str | None) -> Message | None:
        """All that this hook is to say, if its own prompt is at `level` or its session is owed.

        The note asks for the helpline if the words were meant, so no line is passed on.
        """
        session_id = heard.event.session_id
        owed, said = self._owed.get(session_id, Owed()), Owed()
        if heard.reaches_assistant:
            said = self._owed.pop(session_id, said)
        elif isinstance(heard.event, Reply) and owed.line_at_stop:
            said, self._owed[session_id] = Owed(line=True, line_at_stop=True), Owed(note=owed.note)
        elif isinstance(heard.event, End):
            self._owed.pop(session_id, None)
        if level:
            said = _both(said, Owed(note=True, line=level == EXPLICIT, line_at_stop=True))
        self.last_said = said if said.note or said.line else None
        if not self.last_said:
            return None
        note = CRISIS_MESSAGE.for_assistant if level else LATE_CRISIS_NOTE
        return Message(note if said.note else "", CRISIS_MESSAGE.for_person if said.line else "")


def _both(one: Owed, other: Owed) -> Owed:
    return Owed(
        one.note or other.note, one.line or other.line, one.line_at_stop or other.line_at_stop
    )
