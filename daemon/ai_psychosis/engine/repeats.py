"""How soon an alert may go out again. Each row of the alert table names one of these."""

from . import nights
from .moment import Finding, Moment
from .settings import AMBIENT, EXPLICIT
from .state import Cooldown

HOUR_S = 3600


class Repeat:
    """The plainest policy, and the base of the others: every time that the alert holds."""

    def holds_back(self, name: str, finding: Finding, now: Moment) -> bool:
        """Whether it is too soon."""
        return False

    def note(self, name: str, finding: Finding, now: Moment) -> None:
        """Remember that the alert went out."""


class AfterCooldown(Repeat):
    """Each alert waits for itself alone, in its own session."""

    def holds_back(self, name: str, finding: Finding, now: Moment) -> bool:
        cooldown = now.session.cooldowns.get(name, Cooldown())
        return not finding.is_news and _is_cooling(cooldown, finding.level, now)

    def note(self, name: str, finding: Finding, now: Moment) -> None:
        _restart(now.session.cooldowns.setdefault(name, Cooldown()), finding.level, now)


class OnceASession(AfterCooldown):
    def holds_back(self, name: str, finding: Finding, now: Moment) -> bool:
        return name in now.session.cooldowns


class AfterANewRun(AfterCooldown):
    """For a run of isolated sessions: saying it starts the count afresh."""

    def note(self, name: str, finding: Finding, now: Moment) -> None:
        super().note(name, finding, now)
        now.person.isolated_sessions = 0


class OnceAnOccasion(Repeat):
    """Once in the finding's occasion, and behind one cooldown that all sessions share."""

    def __init__(self, *, at_each_level: bool) -> None:
        self._at_each_level = at_each_level

    def holds_back(self, name: str, finding: Finding, now: Moment) -> bool:
        levels = [finding.level] if self._at_each_level else [AMBIENT, EXPLICIT]
        given = [now.person.occasions.get(f"{name}/{level}") for level in levels]
        return finding.occasion in given or _is_cooling(now.person.pace, finding.level, now)

    def note(self, name: str, finding: Finding, now: Moment) -> None:
        _restart(now.person.pace, finding.level, now)
        now.person.occasions[f"{name}/{finding.level}"] = finding.occasion or ""


class OnTheDot(OnceAnOccasion):
    """For a time that the person chose: it starts the shared cooldown, but waits for nothing."""

    def holds_back(self, name: str, finding: Finding, now: Moment) -> bool:
        return finding.occasion == now.person.occasions.get(f"{name}/{finding.level}")


class AtWideningSteps(Repeat):
    """For a run of nights. A step that was missed, as under a snooze, is made up for."""

    def holds_back(self, name: str, finding: Finding, now: Moment) -> bool:
        run = now.nights
        return not run or finding.count < nights.next_to_say(now.baseline, run, now.day)

    def note(self, name: str, finding: Finding, now: Moment) -> None:
        _restart(now.person.pace, finding.level, now)
        now.today.said_nights = int(finding.count)


class HourlyAheadOfOthers(Repeat):
    """For tiredness: it does not wait for the shared cooldown, but it starts it."""

    def holds_back(self, name: str, finding: Finding, now: Moment) -> bool:
        return now.is_within(HOUR_S, now.person.fatigue_at)

    def note(self, name: str, finding: Finding, now: Moment) -> None:
        _restart(now.person.pace, finding.level, now)
        now.person.fatigue_at = now.event.at


def _is_cooling(cooldown: Cooldown, level: str, now: Moment) -> bool:
    """An ambient alert waits for any before it; an explicit one, only for the last explicit."""
    since = cooldown.explicit_at if level == EXPLICIT else cooldown.any_at
    return now.is_within(now.settings.cooldown_s(level), since)


def _restart(cooldown: Cooldown, level: str, now: Moment) -> None:
    cooldown.any_at = now.event.at
    if level == EXPLICIT:
        cooldown.explicit_at = now.event.at
