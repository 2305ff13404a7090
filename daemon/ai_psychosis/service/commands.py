"""Answer our commands. Their arguments never reach a shell."""

from ..config import Config
from ..engine.events import Client, Event
from ..engine.wording import NAME, Message
from ..host import commands
from ..host.events import Heard
from ..store import log
from ..store.live import Store
from . import snooze

TO_SHOW = (
    f"{NAME} answers this command with the text below, to be shown to the person unchanged.\n\n"
)
SHOWN = f"{NAME} has already shown the person its answer to this command, which was:\n\n"
REPORT_USAGE = (
    "Usage: `{commands}interaction-report [today|weekly|monthly|all]`. weekly, the default, covers "
    "today and the 6 days before; monthly covers 30 days."
)
WHY_USAGE = (
    "Usage: `{commands}interaction-why` explains this session's last alerts, and "
    "`{commands}interaction-why wrong` marks the latest as a false alarm."
)
REPORTS_OFF = (
    "Reports inside a session are off. To turn them on: {commands}interaction-settings layer3 "
    "true\nThat puts `layer3: true` in your config. `ai-psychosisd report` works either way."
)
SETTINGS_HINT = (
    "To change one: {commands}interaction-settings KEY VALUE, as in `pace off`, `disable burst` or "
    "`preset candour` (or balanced, or watchful). "
    "`{commands}interaction-settings thresholds` lists the numbers."
)


def answer(heard: Heard, config: Config, store: Store) -> Message:
    """Do what the command asks, and say how it went."""
    argument = heard.words.strip()
    try:
        if heard.command == commands.REPORT_COMMAND:
            if report := _report(argument.lower(), heard.event, config, store):
                return Message(TO_SHOW + report)  # only the assistant's reply can render its tables
            said = heard.event.client.fill(_why_no_report(config))
        elif heard.command == commands.SNOOZE_COMMAND:
            said = _snooze(argument, heard.event, store)
        elif heard.command == commands.WHY_COMMAND:
            said = _why(argument.lower(), heard.event, config, store)
        else:
            said = _settings(argument, config, heard.event.client)
    except OSError as error:
        said = (
            f"The data folder could not be used ({error.strerror}). `ai-psychosisd doctor` in a "
            "terminal has the remedy."
        )
    except Exception as error:  # the command's own text tells the assistant what to say to silence
        log.failure(store.folder, error)
        return Message()
    return Message((TO_SHOW if heard.hides_lines else SHOWN) + said, said)


def _why(argument: str, event: Event, config: Config, store: Store) -> str:
    from . import false_alarms, why

    if argument == "wrong":
        return false_alarms.mark(store, event, config.settings)
    if argument:
        return event.client.fill(WHY_USAGE)
    return why.explained(store, event, config.settings)


def _snooze(argument: str, event: Event, store: Store) -> str:
    length_s = snooze.seconds(argument)
    if length_s is None:
        return f"Usage: `{event.client.commands}interaction-snooze [DURATION|off]`. {snooze.USAGE}"
    return snooze.apply(store, length_s, event.at)


def _settings(argument: str, config: Config, client: Client) -> str:
    from ..config.editor import RefusedError
    from . import settings

    key, value = [*argument.split(None, 1), "", ""][:2]
    key = key.removesuffix(":")
    try:
        if value:
            return settings.change(config, key, value)
        if key:
            return settings.value_of(config, key)
    except RefusedError as error:
        return f"{error} Nothing was changed."
    listing = settings.listing(config, whole=False)
    return f"Settings in force:\n{listing}\n{client.fill(SETTINGS_HINT)}"


def _report(argument: str, event: Event, config: Config, store: Store) -> str | None:
    from ..report import markdown, summary

    if not config.layer3 or (period := argument or "weekly") not in summary.PERIODS:
        return None
    found = summary.compute(store, period, event.at, event.utc_offset_s, config)
    return markdown.render(found, event.client.max_note_chars - len(TO_SHOW))


def _why_no_report(config: Config) -> str:
    if config.layer3:
        return REPORT_USAGE
    if config.paused:
        return "A config file could not be understood. `ai-psychosisd doctor` says where and why."
    return REPORTS_OFF
