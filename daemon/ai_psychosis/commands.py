"""Answer our slash commands. Their arguments are matched against fixed words and go no further."""

from . import snooze
from .config import FILE_NAME, Config, shown
from .engine.wording import NAME, Message
from .host import hooks
from .host.hooks import Envelope, Payload
from .store.live import Store

LEAD = f"{NAME} answers this command with the text below, to be shown to the person unchanged.\n\n"
REPORT_USAGE = (
    "Usage: `/interaction-report [weekly|monthly|all]`. weekly, the default, covers today and the "
    "6 days before; monthly covers 30 days."
)


def answer(payload: Payload, envelope: Envelope, config: Config, store: Store) -> Message:
    argument = (payload.command_args or "").strip().lower()
    try:
        if payload.command == hooks.SNOOZE_COMMAND:
            return Message(LEAD + _snooze(argument, envelope, store))
        return Message(LEAD + _report(argument, envelope, config, store))
    except OSError as error:
        return Message(
            f"{LEAD}The data folder could not be used ({error.strerror}). `ai-psychosisd doctor` "
            "in a terminal has the remedy."
        )


def _snooze(argument: str, envelope: Envelope, store: Store) -> str:
    length_s = snooze.seconds(argument)
    if length_s is None:
        return f"Usage: `/interaction-snooze [DURATION|off]`. {snooze.USAGE}"
    return snooze.apply(store, length_s, envelope.at)


def _report(argument: str, envelope: Envelope, config: Config, store: Store) -> str:
    from .report import markdown, summary

    if not config.layer3 and config.paused:
        return "A config file could not be understood. `ai-psychosisd doctor` says where and why."
    if not config.layer3:
        return (
            "Reports inside Claude Code (Layer 3) are off. To turn them on, put this in "
            f"`{shown(envelope.config_dir)}/{FILE_NAME}`:\n\n```\n---\nlayer3: true\n---\n```\n\n"
            "`ai-psychosisd report` in a terminal works either way."
        )
    if (period := argument or "weekly") not in summary.PERIODS:
        return REPORT_USAGE
    found = summary.compute(store, period, envelope.at, envelope.utc_offset_s, config)
    return markdown.render(found, hooks.MAX_CONTEXT_CHARS - len(LEAD))
