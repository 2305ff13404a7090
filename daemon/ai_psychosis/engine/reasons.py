"""Each alert explained afterwards, from nothing but its id and its level."""

from collections import defaultdict

from .alerts import thresholds_of
from .settings import EXPLICIT, Settings
from .wording import SUGGEST_STOPPING, WORDS, YOU_JUDGE

# A name in plain words, and what raises it. {n} is the threshold.
REASONS = {
    "duration": ("A long sitting", "You had been prompting for over {n} minutes with no break."),
    "daily_sessions": ("Many sessions", "You had started over {n} sessions that day."),
    "late_night": ("A late night", "You were working in the hours that are set as night."),
    "burst": ("Quick prompts", "{n} or more prompts in a row came less than 30 seconds apart."),
    "fatigue": ("Tiredness", "A prompt mentioned tiredness or lack of sleep."),
    "dependency": ("Relying on Claude", "{n} or more prompts had wording about relying on Claude."),
    "escalation": (
        "Rising stakes",
        "{n} or more prompts had wording of great stakes or certainty.",
    ),
    "validation": ("Asking for agreement", '{n} or more prompts ended in words like "right?".'),
    "valseek": ("Asking for reassurance", "A prompt asked for reassurance on a personal matter."),
    "pushback": ("Repeated pushback", "Several prompts disputed Claude, the last with no reason."),
    "grandiosity": (
        "Special significance",
        "{n} or more prompts had wording about a mission, hidden meaning or being watched. Fiction "
        "and ordinary talk can have it too.",
    ),
    "drift": (
        "A turn in the conversation",
        "Prompts in this or other recent sessions had wording that the local model links with "
        "personal matters, and its evidence reached {n}. It can misread, and Claude is told so.",
    ),
    "isolation": ("No one to talk to", "A long session mentioned that beside a weighty matter."),
    "isolation_sustained": (
        "No one to talk to, again",
        "{n} sessions in a row mentioned that beside a weighty matter.",
    ),
    "sycophancy": (
        "Claude agreed too readily",
        "It gave way to pushback that offered no reason, or kept opening with praise.",
    ),
    "unchecked_claim": (
        "An unchecked claim",
        "Claude said that something passes or works, and what had run did not show that.",
    ),
    "weakened_test": (
        "A test was weakened",
        "After a failing run, a test was skipped, deleted or loosened, or a gate was lowered.",
    ),
    "flattery": ("Flattery", "Claude praised you or your idea in strong terms."),
    "reinforces": ("Claude played along", "It seemed to build on a grand or fearful premise."),
    "low_edit_ratio": ("Few edits", "Under {n}% of Claude's many tool calls were edits."),
}


def title(name: str) -> str:
    """An alert of a newer release has only its id."""
    return REASONS[name][0] if name in REASONS else name


def cause(name: str, level: str, settings: Settings) -> str:
    threshold = thresholds_of(name, settings).get(level, 1)
    return (
        REASONS[name][1].format(n=f"{threshold:g}") if name in REASONS else "Its threshold was met."
    )


def told(name: str, level: str) -> str:
    """What Claude was asked, without the parts that depended on the moment."""
    advice = " ".join(WORDS[name].advice.format_map(defaultdict(str)).split())
    if WORDS[name].is_left_to_claude:
        return f"The facts, and then: {advice} {YOU_JUDGE}".replace("  ", " ")
    if level != EXPLICIT:
        return advice or "The fact, as background, with nothing to say about it."
    return f"{advice} Do the work in full, and then {SUGGEST_STOPPING}.".strip()
