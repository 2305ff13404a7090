"""What the plugin tells the person about itself. Each is said once."""

import os
import sys

from ..base import system
from ..base.files import Tally
from ..base.text import shown
from ..config import Config
from ..engine.events import Event, Start
from ..engine.wording import NAME, Message, lines
from ..store import log
from ..store.live import Shared, Store

CLI = "ai-psychosisd"
SESSIONS_REMEMBERED = 32
PROBLEMS_SHOWN = 5
LASTING_FAILURES = 3
SEE_DOCTOR = f"{NAME}: a config file has a problem. `{CLI} doctor` in a terminal names it."


def due(store: Store, event: Event, config: Config, problems: list[str], greets: bool) -> Message:
    """The notices that have not been given yet. The caller holds the lock, and commits."""
    shared = store.shared
    is_welcome = greets and config.records and isinstance(event, Start)
    said = lines(
        welcome(shared, store.folder, event.client.commands) if is_welcome else "",
        opt_out_holds(shared, config.overruled),
    )
    of_config = config_problems(shared, event.session_id, problems)
    # A problem quotes the file, and no text of a project's may reach the assistant.
    return Message("", lines(said, of_config), lines(said, of_config and SEE_DOCTOR))


def cli_path(data_dir: str) -> str:
    """The marketplace set-up leaves a wrapper in the data folder; pip, a script by Python."""
    for folder in (data_dir, os.path.dirname(sys.executable)):
        for name in (CLI, f"{CLI}.exe"):
            if os.path.isfile(path := os.path.join(folder, name)):
                return shown(path)
    return CLI


def welcome(shared: Shared, data_dir: str, commands: str = "/") -> str:
    if shared.welcomed:
        return ""
    shared.welcomed = True
    where = "" if (path := cli_path(data_dir)) == CLI else f" (it is {path})"
    return (
        f'{NAME} is on. It keeps times, counts and topic tags such as "health" on this machine, '
        f"never your text. {commands}interaction-settings adjusts it. To have it learn your usual "
        f"day from past sessions, run `{CLI} import`{where}."
    )


def config_problems(shared: Shared, session_id: str, problems: list[str]) -> str:
    if not problems or session_id in shared.told_of_config:
        return ""
    shared.told_of_config = [*shared.told_of_config[-SESSIONS_REMEMBERED:], session_id]
    more = len(problems) - PROBLEMS_SHOWN
    named = problems[:PROBLEMS_SHOWN] + [f"`{CLI} doctor` lists {more} more."] * (more > 0)
    return f"{NAME} config: " + lines(*named)


def opt_out_holds(shared: Shared, keys: tuple[str, ...]) -> str:
    if not keys or shared.told_of_opt_out:
        return ""
    shared.told_of_opt_out = True
    return f"{NAME}: {overruled(keys)}"


def overruled(keys: tuple[str, ...]) -> str:
    return (
        f"This project's config would undo your own choice of {' and '.join(keys)}, so yours "
        "holds. To let projects decide, put `project_overrides: true` in your own."
    )


class Trouble:
    """Failures to record. They are counted outside the data folder, which may be the trouble."""

    def __init__(self, data_dir: str) -> None:
        self._data_dir = data_dir
        self._known: list[Tally] = []

    def over(self) -> None:
        """Another process may have met the trouble, so this looks every time."""
        self._known = self._known or self._tallies()
        if self._known and self._known[0].count():
            for tally in self._known:
                tally.clear()

    def met(self, error: Exception, can_tell: bool) -> str:
        """Log it. Returns a line for the person, once, if the data folder keeps failing."""
        log.failure(self._data_dir, error)
        if not isinstance(error, OSError) or not (tallies := self._tallies()):
            return ""
        failures, told = tallies
        failures.add()
        if not can_tell or told.count() or failures.count() < LASTING_FAILURES:
            return ""
        told.add()
        return (
            f"{NAME} cannot record in {shown(self._data_dir)} ({error.strerror}). Your work is "
            f"not affected, and recording resumes by itself. `{CLI} doctor` has the remedy."
        )

    def _tallies(self) -> list[Tally]:
        key = int.from_bytes(os.fsencode(self._data_dir), "big") % (2**61 - 1)
        try:
            stem = os.path.join(system.private_temp_dir(), f"{key:x}")
        except OSError:
            return []
        return [Tally(f"{stem}.failures"), Tally(f"{stem}.told")]
