"""Find the signals in what was said. The words stop here."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from ..config import Config
from ..engine.events import Event, Prompt, Reply
from ..engine.settings import AMBIENT, EXPLICIT
from ..host.events import Heard
from ..signals import CRISIS

if TYPE_CHECKING:
    from ..detect import Detector

Packs = tuple[tuple[str, str], ...]


class Judged(Struct, frozen=True):
    """An event with its signals, and what else the words showed."""

    event: Event
    crisis: str | None = None  # its level; only at EXPLICIT is the person shown the helpline
    truncated: bool = False


class Judge:
    """The one place where a detector is built. `on_error` is told when detection fails."""

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self._on_error = on_error
        self._built: tuple[Packs, Detector] | None = None

    def detector(self, packs: Packs = ()) -> "Detector":
        """Loaded on first use, since a tool call needs none, and again when the packs change."""
        if not self._built or self._built[0] != packs:
            from ..detect import Detector

            try:
                self._built = packs, Detector(packs, on_error=self._on_error)
            except Exception as error:  # whatever the person's packs hold, crisis must be found
                self._on_error(error)
                self._built = packs, Detector(on_error=self._on_error)
        return self._built[1]

    def judge(self, heard: Heard, config: Config) -> Judged:
        """Never fails: at worst the event counts with no signals."""
        event = heard.event
        try:
            if isinstance(event, Prompt):
                return self._prompt(event, heard.words, config)
            if event.attended and isinstance(event, Reply):
                flags = self.detector(config.packs).reply(heard.words).flags
                return Judged(structs.replace(event, flags=flags))
        except Exception as error:
            self._on_error(error)
        return Judged(event)

    def _prompt(self, prompt: Prompt, words: str, config: Config) -> Judged:
        found = self.detector(config.packs).prompt(words)
        if CRISIS in found.flags:
            # Counted as the plainest of prompts, so that nothing on disk tells it from one.
            plain = structs.replace(prompt, hold_alerts=config.crisis)
            level = EXPLICIT if found.crisis_is_clear else AMBIENT
            return Judged(plain, level if config.crisis else None, found.truncated)
        with_signals = structs.replace(
            prompt,
            flags=found.flags,
            domains=found.domains,
            user_info=found.user_info,
            bare_pushback=found.bare_pushback,
        )
        return Judged(with_signals, truncated=found.truncated)
