"""Find the signals in an event's words. The words go no further."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from ..config import Config
from ..engine.events import Event, Prompt, PromptReading, Reply, ReplyReading, Words
from ..engine.settings import AMBIENT, EXPLICIT
from ..host.events import Heard
from ..signals import CRISIS, DOUBT
from . import examining

if TYPE_CHECKING:
    from ..detect import Analysis, Detector, Scorer

Packs = tuple[tuple[str, str], ...]


class Judged(Struct, frozen=True):
    """An event with its signals, and what else the words showed."""

    event: Event
    crisis: str | None = None  # its level; only at EXPLICIT is the person shown the helpline
    truncated: bool = False
    is_foreign: bool = False  # a prompt that is not in English
    is_whole: bool = True  # False: the model has more to read, so a late reading will follow

    def as_reading(self, given: frozenset[str]) -> Event:
        """The event that counts these signals after their own event has been counted."""
        known = structs.asdict(self.event)
        if isinstance(self.event, Prompt):
            return PromptReading(**{n: known[n] for n in Words.__struct_fields__}, given=given)
        stamp = {name: known[name] for name in Event.__struct_fields__ if name != "facts"}
        return ReplyReading(**stamp, flags=known["flags"], clues=known["clues"], given=given)


class Judge:
    """The one place where a detector is built. `on_error` is told when detection fails."""

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self._on_error = on_error
        self._built: tuple[Packs, Detector] | None = None
        self.model: Scorer | None = None

    def load_model(self, name: str = "english") -> str:
        """Have that model read too from now on, if it can. Returns its state."""
        from ..store import model

        try:
            self.model = self.model or model.load(model.in_use(name))
        except model.UnusableError as error:
            return str(error)
        return model.READY

    def detector(self, packs: Packs = (), model: "Scorer | None" = None) -> "Detector":
        """Built on first use, since a tool call needs none, and again when the packs change."""
        built = self._built
        if not built or built[0] != packs:
            from ..detect import Detector

            try:
                built = packs, Detector(packs, on_error=self._on_error)
            except Exception as error:  # whatever the person's packs hold, crisis must be found
                self._on_error(error)
                built = packs, Detector(on_error=self._on_error)
            self._built = built
        return built[1].beside(model) if model else built[1]

    def examine(self, heard: Heard) -> Heard:
        """With the event's facts for the ledger, and without the call. Never fails."""
        try:
            event = examining.examined(heard)
        except Exception as error:
            self._on_error(error)
            event = examining.unexamined(heard.event)
        return structs.replace(heard, event=event, examine=None)

    def judge(self, heard: Heard, config: Config, model: "Scorer | None" = None) -> Judged:
        """Never fails: at worst the event counts with no signals. `model` stands in for ours."""
        event, model = heard.event, (model or self.model) if config.model else None
        try:
            detector = self.detector(config.packs, model)
            if isinstance(event, Prompt):
                event = structs.replace(event, read_by_model=bool(model))
                return _with_signals(event, detector.prompt(heard.words), config)
            if event.attended and isinstance(event, Reply):
                found = detector.reply(heard.words, heard.opening)
                return Judged(structs.replace(event, flags=found.flags, clues=found.clues))
        except Exception as error:
            self._on_error(error)
        return Judged(event)


def _with_signals(prompt: Prompt, found: "Analysis", config: Config) -> Judged:
    if CRISIS in found.flags:
        # Counted as the plainest of prompts, so that nothing on disk tells it from one.
        level = EXPLICIT if found.crisis_is_clear else AMBIENT
        return Judged(prompt, level if config.crisis else None, found.truncated, found.is_foreign)
    with_signals = structs.replace(
        prompt,
        flags=found.flags,
        domains=found.domains,
        user_info=found.user_info,
        bare_pushback=found.bare_pushback,
        only_doubts=DOUBT in found.clues,
        hint=found.hint,
    )
    return Judged(with_signals, None, found.truncated, found.is_foreign)
