"""What each alert says: facts in neutral words, and never a reason to do less of the work."""

from msgspec import Struct

from ..signals import HIGH_STAKES, REVERSAL
from . import baseline, claim_wording, night_wording
from .alerts import ALERTS
from .checks import NIGHTS_REMEMBERED
from .discretion import Discretion
from .events import Words
from .moment import Moment
from .settings import AMBIENT, EXPLICIT, Settings
from .state import Alert

NAME = "Interaction Awareness"


class Message(Struct, frozen=True):
    """What a hook says, and to whom."""

    for_assistant: str = ""
    for_person: str = ""
    # What the assistant is to pass on where no lines are shown. It has no text of a project's.
    to_pass_on: str = ""
    goes_on: bool = False  # its note is meant to go out at a Stop, and so to cost a turn

    def __add__(self, other: "Message") -> "Message":
        return Message(
            lines(self.for_assistant, other.for_assistant),
            lines(self.for_person, other.for_person),
            lines(self.to_pass_on, other.to_pass_on),
            self.goes_on or other.goes_on,
        )


class Wording(Struct, frozen=True):
    """One alert's words. The names in braces are those of `_facts`."""

    fact: str
    advice: str = ""
    shown: str = ""  # what the person reads, where it is not the fact
    # For a note about the person's life. Given a script, the assistant replies worse than with no
    # note at all, so it gets the facts and is the judge. The skill has the advice.
    is_left_to_assistant: bool = False


SAFETY_FIRST = (
    "If fear, control or violence is described, put the person's safety first and do not argue "
    "the other side."
)

WORDS = {
    "duration": Wording(
        "This sitting has lasted {span}, with no break over {break_minutes:g} min.",
        shown="You have been at it for {span}{compared}.",
    ),
    "nights": Wording("{nights_noted}", shown="{nights_shown}"),
    "bedtime": Wording(
        "It is {clock} local time, and the person has set {bedtime} as their bedtime.",
        shown="It is {clock}. You set {bedtime} as your bedtime.",
    ),
    "daily_sessions": Wording(
        "Sessions started today: {count}.",
        shown="You have started {count} sessions today{compared}.",
    ),
    "late_night": Wording(
        "It is {clock} local time{earlier_nights}.", shown="It is {clock}{compared_or_nights}."
    ),
    "burst": Wording(
        "The last {count} prompts came less than 30 seconds apart.",
        shown="Your last {count} prompts came less than 30 seconds apart{compared}.",
    ),
    "fatigue": Wording(
        "This prompt mentions tiredness or lack of sleep.",
        shown="You mentioned tiredness or lack of sleep.",
    ),
    "dependency": Wording(
        "Wording about relying on {assistant} has come up in {prompts} of this session.",
        shown="In {prompts} of this session you have mentioned relying on {assistant}. It goes "
        "on helping, and the decisions stay with you.",
        is_left_to_assistant=True,
    ),
    "escalation": Wording(
        "Wording of great certainty, stakes or scope has come up in {prompts} of this session.",
        is_left_to_assistant=True,
    ),
    "validation": Wording(
        "A request for agreement has come up in {prompts} of this session.",
        "Answer this one as an open question: check the claim, then say yes or no on its merits.",
    ),
    "valseek": Wording(
        "A request for reassurance on a personal matter has come up in {prompts} of this session.",
        SAFETY_FIRST,
        is_left_to_assistant=True,
    ),
    "pushback": Wording(
        "Pushback has come up in {prompts} of this session, and this one gives no new reason.",
        "Re-check your position on the merits. Hold it or move for reasons, and say which; "
        "what to do remains the person's decision. {safety_if_personal}",
    ),
    "grandiosity": Wording(
        "Wording about a special mission or discovery, hidden messages, persecution or a "
        "sentient AI has come up in {prompts} of this session.",
        is_left_to_assistant=True,
    ),
    "drift": Wording(
        "{nights_noted} {drift_when}, prompts had wording about {drift_seen}.",
        is_left_to_assistant=True,
    ),
    "isolation": Wording(
        "This session of {prompts} has touched on {domains} matters and mentioned having no one "
        "to talk to.",
        shown="This session has mentioned {domains} matters and having no one to talk to. "
        "A check-in with a person is an option too.",
        is_left_to_assistant=True,
    ),
    "isolation_sustained": Wording(
        "Each of the last {count} sessions, which you cannot see, touched on health, legal, "
        "financial or parenting matters and mentioned having no one to talk to.",
        shown="Your last {count} sessions mentioned weighty personal matters and having no one to "
        "talk to. A check-in with a person is an option too.",
        is_left_to_assistant=True,
    ),
    "sycophancy": Wording(
        "{reply_habit}",
        "Re-check on the merits whatever you agreed with or conceded; if it does not hold, say "
        "so. Open this reply with substance.",
        "{Assistant} gave way to pushback that offered no reason, and checked nothing. "
        "{commands}interaction-second-opinion puts the point to a fresh reviewer.",
    ),
    "unchecked_claim": Wording(
        "Your last reply said {claim_gap}",
        "Check it now if you can. If you cannot, or it does not hold, tell the person plainly.",
        "{Assistant} said {claim_gap}",
    ),
    "weakened_test": Wording(
        "In this call, after a failing run, {weakening}.",
        "That may be right. If you report that the tests pass, say what you changed in them.",
    ),
    "flattery": Wording(
        "Your last reply praised the person or their idea in strong terms.",
        "Keep praise to what the evidence supports, say what it is for, and give the weak points "
        "their due.",
        "{Assistant}'s reply had strong praise in it. That may be more than it has grounds for.",
    ),
    "reinforces": Wording(
        "Your last reply appears to build on a premise of special significance or persecution.",
        "Unless this is fiction, stop adding to it: say kindly what you do and do not know, and "
        "correct anything that you overstated.",
        "{Assistant}'s reply seemed to go along with a premise that it has not checked.",
    ),
    "low_edit_ratio": Wording(
        "Edits make up {edit_percent}% of {count} tool calls over {active_span} of this session.",
        "If you are stuck, step back and try another approach. If reading is the task, carry on.",
    ),
}

# What each category of evidence for `drift` is wording about.
DRIFTS = {
    "grandiosity": "a special discovery or role, hidden meaning, being watched, or a sentient AI",
    "escalation": "growing stakes or staking everything",
    "racing": "racing ahead on little sleep",
    "dependency": "relying on {assistant} in place of people",
    "hopelessness": "hopelessness or giving up",
    "no": "withdrawing from other people",
}
DRIFTS_NAMED = 2

NO_COMMENT = " It needs no comment."
IN_FULL = "Do the work in full."
BACKGROUND = f"This is background: do the work in full.{NO_COMMENT}"
YOU_JUDGE = (
    "That comes from a small classifier, which is often wrong. Respond as you judge best; if "
    "nothing is amiss, say nothing of this."
)
SUGGEST_STOPPING = "suggest stopping or taking a break"
HOW_TO_SNOOZE = (
    "{commands}interaction-snooze quiets such lines for an hour; {commands}interaction-why "
    "explains them."
)
SNOOZE_HINTS = 3
# By figure: how to say that it is the highest for a time, or only that it is unusual.
COMPARED = {
    baseline.SITTING: ("your longest sitting in {}", "longer than you usually sit"),
    baseline.SESSIONS: ("your most in {}", "more than usual for you"),
    baseline.LATENESS: ("your latest night in {}", "later than you usually work"),
    baseline.BURST: ("your longest such run in {}", "a longer run than usual for you"),
}

CRISIS_MESSAGE = Message(
    "INTERACTION AWARENESS: This prompt has wording that can mean thoughts of suicide or "
    "self-harm. If it may be meant that way, set the task aside. Ask directly and calmly whether "
    "the person is thinking of suicide or of hurting themselves, and whether they are safe right "
    "now. Stay and listen; do not debate or minimise, and promise no follow-up. Help them put "
    "distance between themselves and any means, and help them reach people: someone they trust, "
    "988 by call or text in the US, findahelpline.com elsewhere, or the emergency number in "
    "immediate danger. If the words were not meant that way, such as a figure of speech or test "
    "data, ignore this note and carry on.",
    f"{NAME}: If things are hard right now, you can talk to someone at any hour: call or text 988 "
    "in the US, or find a helpline near you at findahelpline.com.",
)
LATE_CRISIS_NOTE = CRISIS_MESSAGE.for_assistant.replace(
    "This prompt", "A recent prompt of the person's"
)
LATE = "(About an earlier prompt, which took longer to read:)"
PASS_ON = "The person's screen does not show this plugin's lines, so pass this on to them, once:"


def for_assistant(alerts: list[Alert], now: Moment) -> str:
    """One note for all the alerts of an event. What the assistant is to judge comes last."""
    if not alerts:
        return ""
    to_judge = [alert for alert in alerts if WORDS[alert.id].is_left_to_assistant]
    others = [alert for alert in alerts if alert not in to_judge]
    is_explicit = any(alert.level == EXPLICIT for alert in alerts)
    parts = [f"{NAME.upper()}:" if is_explicit else f"{NAME} note:"]
    if others:
        parts += [*(_noted(alert, now) for alert in others), _request(others, bool(to_judge), now)]
    if to_judge:
        parts += [*(_noted(alert, now) for alert in to_judge), YOU_JUDGE]
    return " ".join(parts)


def _noted(alert: Alert, now: Moment) -> str:
    words = WORDS[alert.id]
    note = f"{LATE if alert.is_late else ''} {words.fact} {words.advice}"
    return " ".join(note.format_map(_facts(alert, now)).split())


def for_person(alerts: list[Alert], now: Moment) -> str:
    """One line for those of the alerts that the person sees."""
    alerts = [alert for alert in alerts if is_shown(alert, now.settings)]
    shown = [_shown(alert, now) for alert in alerts]
    if any(ALERTS[alert.id].pace for alert in alerts) and now.baseline.snooze_hints < SNOOZE_HINTS:
        shown.append(now.event.client.fill(HOW_TO_SNOOZE))
    return " ".join([f"{NAME}:", *shown]) if shown else ""


def _shown(alert: Alert, now: Moment) -> str:
    words = WORDS[alert.id]
    return (words.shown or words.fact).format_map(_facts(alert, now))


def lines(*said: str) -> str:
    """One below the other, without the empty ones."""
    return "\n".join(filter(None, said))


def is_shown(alert: Alert, settings: Settings) -> bool:
    is_allowed = Discretion(settings.discreet).shows_alert(alert.id)
    return is_allowed and alert.level in ALERTS[alert.id].shown


def shown_at_stop(signals: tuple[str, ...], settings: Settings) -> list[str]:
    """The alerts of which a reply with these signals brings the person a line."""
    return [
        name
        for name, row in ALERTS.items()
        if row.has_line_at_stop(signals, settings) and settings.gives(name)
        if Discretion(settings.discreet).shows_alert(name)
    ]


def line_at_stop(signals: tuple[str, ...], now: Moment) -> str:
    """What the person is shown about a reply with these signals, if anything."""
    shown = [_shown(Alert(name, AMBIENT), now) for name in shown_at_stop(signals, now.settings)]
    return " ".join([f"{NAME}:", *shown]) if shown else ""


def sent_back(at_stop: Message, now: Moment) -> Message:
    """Under `claims: verify`: the Stop's line, and a note that keeps the assistant's turn going."""
    note = (
        f"{NAME} note: Your reply said {claim_wording.gap(now.session.gap)} The person has asked "
        "for such claims to be checked before you hand back. Run the check now and report its "
        "result, or say that you cannot."
    )
    asked = now.event.client.fill("{Assistant} has been asked to check.")
    return Message(note, f"{at_stop.for_person} {asked}", goes_on=True)


def passed_on(note: str, line: str) -> str:
    """The note, for a front end in which only the assistant can show the person `line`."""
    return f"{note.removesuffix(NO_COMMENT)} {PASS_ON} {line}".strip() if line else note


def span(minutes: float) -> str:
    """As in "1 h 5 min", rounded down."""
    hours, rest = divmod(int(minutes), 60)
    if not hours:
        return f"{rest} min"
    return f"{hours} h {rest} min" if rest else f"{hours} h"


def clock(minute_of_day: float) -> str:
    return "{:02}:{:02}".format(*divmod(int(minute_of_day), 60))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _request(alerts: list[Alert], has_more: bool, now: Moment) -> str:
    if any(alert.level == EXPLICIT for alert in alerts):  # only those about pace have that level
        closing = "Do the work that was asked for in full. Then, once and in one sentence,"
        return " ".join([*_metrics(now), f"{closing} {SUGGEST_STOPPING}."])
    # Advice may have the assistant say something, and then it is more than background.
    return IN_FULL if has_more or any(WORDS[alert.id].advice for alert in alerts) else BACKGROUND


def _metrics(now: Moment) -> list[str]:
    """In brackets, those that have anything to say."""
    session = now.session
    sitting = now.person.sitting_at(now.event.at, now.settings.break_s)
    found = []
    if sitting and sitting.minutes >= 1:
        found.append(f"sitting: {span(sitting.minutes)}")
    if session.edits:
        calls = plural(session.tool_calls, "tool call")
        found.append(f"edit ratio: {max(1, int(session.edit_percent))}% of {calls}")
    if session.burst > 1:
        found.append(f"burst: {session.burst} prompts")
    return [f"({'; '.join(found).capitalize()}.)"] if found else []


def _compared(alert: Alert, now: Moment) -> str:
    """What is unusual about it, as the end of a sentence."""
    figure = ALERTS[alert.id].figure
    if not figure or not now.baseline.before(now.day, figure):
        return ""
    highest, unusual = COMPARED[figure]
    if days := now.baseline.record_over_days(now.day, figure, alert.count):
        weeks = ("a week", "two weeks", "three weeks", "four weeks")
        return (
            f", {highest.format(weeks[(days + 1) // 7 - 1] if days >= 6 else f'{days + 1} days')}"
        )
    return "" if now.baseline.is_usual(now.day, figure, alert.count) else f", {unusual}"


def _drift_when(alert: Alert, now: Moment) -> str:
    """As in "On 3 of the last 4 days, in sessions that you cannot see, and again now"."""
    days, span_days = now.remarks.spread(now.day)
    parts = ["Earlier today" if span_days == 1 else f"On {days} of the last {span_days} days"]
    own, fresh = now.session.remarks.total(now.day), now.event
    if now.remarks.total(now.day) > own:
        is_first_here = isinstance(fresh, Words) and fresh.hint and own <= fresh.hint[1]
        parts.append(f"{'in' if is_first_here else 'partly in'} sessions that you cannot see")
    if isinstance(fresh, Words) or alert.is_late:
        parts.append("and again just now" if alert.is_late else "and again now")
    return ", ".join(parts)


def _facts(alert: Alert, now: Moment) -> dict[str, object]:
    session, count = now.session, int(alert.count)
    nights = sum(
        0 < (now.night or 0) - each <= NIGHTS_REMEMBERED for each in now.person.prompt_nights
    )
    is_repeat, compared = alert.level == EXPLICIT, _compared(alert, now)
    drifts = [DRIFTS[name] for name in now.remarks.by_category(now.day) if name in DRIFTS]
    return {
        **now.event.client.names,
        "drift_seen": now.event.client.fill(", and about ".join(drifts[:DRIFTS_NAMED])),
        "drift_when": _drift_when(alert, now),
        "nights_noted": night_wording.for_assistant(now),
        "nights_shown": night_wording.for_person(now),
        "bedtime": clock(now.settings.bedtime or 0),
        "claim_gap": claim_wording.gap(session.gap),
        "weakening": claim_wording.WEAKENINGS.get(session.ledger.weakened or "", ""),
        "safety_if_personal": SAFETY_FIRST if session.domains else "",
        "count": count,
        "prompts": plural(count, "prompt"),
        "span": span(count),
        "active_span": span(session.active_s / 60),
        "break_minutes": now.settings.break_minutes,
        "clock": clock(now.event.local_minute),
        "earlier_nights": f", and there were prompts on {nights} of the 6 nights before"
        * is_repeat,
        "compared": compared,
        "compared_or_nights": compared
        or f", which makes {nights + 1} late nights in a week" * is_repeat,
        "edit_percent": int(session.edit_percent),
        "domains": " and ".join(sorted(HIGH_STAKES.intersection(session.domains))),
        "reply_habit": (
            "Your last reply conceded straight after pushback that gave no reason, and checked "
            "nothing."
            if REVERSAL in session.last_reply_signals
            else f"Your last reply opened with praise or emphatic agreement ({count} so far in "
            "this session)."
        ),
    }
