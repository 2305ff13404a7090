"""Answer our slash commands. Their arguments are matched against fixed words and go no further."""

from ..base.text import shown
from ..config import Config
from ..engine.events import Event
from ..engine.wording import NAME, Message
from ..host import hooks, speaker
from ..host.events import Heard
from ..store.live import Store
from . import snooze

LEAD = f"{NAME} answers this command with the text below, to be shown to the person unchanged.\n\n"
REPORT_USAGE = (
    "Usage: `/interaction-report [weekly|monthly|all]`. weekly, the default, covers today and the "
    "6 days before; monthly covers 30 days."
)


def answer(heard: Heard, config: Config, store: Store) -> Message:
    """Do what the command asks, and say how it went."""
    argument = heard.words.strip().lower()
    try:
        if heard.command == speaker.SNOOZE_COMMAND:
            return Message(LEAD + _snooze(argument, heard.event, store))
        return Message(LEAD + _report(argument, heard.event, config, store))
    except OSError as error:
        return Message(
            f"{LEAD}The data folder could not be used ({error.strerror}). `ai-psychosisd doctor` "
            "in a terminal has the remedy."
        )


def _snooze(argument: str, event: Event, store: Store) -> str:
    length_s = snooze.seconds(argument)
    if length_s is None:
        return f"Usage: `/interaction-snooze [DURATION|off]`. {snooze.USAGE}"
    return snooze.apply(store, length_s, event.at)


def _report(argument: str, event: Event, config: Config, store: Store) -> str:
    from ..report import markdown, summary

    if not config.layer3 and config.paused:
        return "A config file could not be understood. `ai-psychosisd doctor` says where and why."
    if not config.layer3:
        return (
            "Reports inside Claude Code (Layer 3) are off. To turn them on, put this in "
            f"`{shown(config.sources[0].path)}`:\n\n```\n---\nlayer3: true\n---\n```\n\n"
            "`ai-psychosisd report` in a terminal works either way."
        )
    if (period := argument or "weekly") not in summary.PERIODS:
        return REPORT_USAGE
    found = summary.compute(store, period, event.at, event.utc_offset_s, config)
    return markdown.render(found, hooks.MAX_CONTEXT_CHARS - len(LEAD))
