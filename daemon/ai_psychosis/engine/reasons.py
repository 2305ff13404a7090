"""Each alert explained afterwards, from nothing but its id and its level."""

from collections import defaultdict

from .events import Client
from .settings import EXPLICIT
from .wording import SUGGEST_STOPPING, WORDS, YOU_JUDGE

# A name in plain words, and what raises it. No threshold is named: it may have changed since.
REASONS = {
    "duration": ("A long sitting", "You had been prompting for a long time with no break."),
    "nights": ("Nights in a row", "You had worked late on three or more nights running."),
    "bedtime": ("Bedtime", "A prompt came after the bedtime that you had set."),
    "daily_sessions": ("Many sessions", "You had started many sessions that day."),
    "late_night": ("A late night", "You were working in the hours that are set as night."),
    "burst": ("Quick prompts", "Many prompts in a row came less than 30 seconds apart."),
    "fatigue": ("Tiredness", "A prompt mentioned tiredness or lack of sleep."),
    "dependency": ("Relying on {assistant}", "Prompts had wording about relying on {assistant}."),
    "escalation": (
        "Rising stakes",
        "Prompts had wording of great stakes or certainty.",
    ),
    "validation": ("Asking for agreement", 'Prompts ended in words like "right?".'),
    "valseek": ("Asking for reassurance", "A prompt asked for reassurance on a personal matter."),
    "pushback": (
        "Repeated pushback",
        "Several prompts disputed {assistant}, the last with no reason.",
    ),
    "grandiosity": (
        "Special significance",
        "Prompts had wording about a mission, hidden meaning or being watched. Fiction "
        "and ordinary talk can have it too.",
    ),
    "drift": (
        "A turn in the conversation",
        "Prompts in this or other recent sessions had wording that the local model links with "
        "personal matters, and its evidence added up. It can misread, and {assistant} is told so.",
    ),
    "isolation": ("No one to talk to", "A long session mentioned that beside a weighty matter."),
    "isolation_sustained": (
        "No one to talk to, again",
        "Several sessions in a row mentioned that beside a weighty matter.",
    ),
    "sycophancy": (
        "{Assistant} agreed too readily",
        "It gave way to pushback that offered no reason, or kept opening with praise.",
    ),
    "unchecked_claim": (
        "An unchecked claim",
        "{Assistant} said that something passes or works, and what had run did not show that.",
    ),
    "weakened_test": (
        "A test was weakened",
        "After a failing run, a test was skipped, deleted or loosened, or a gate was lowered.",
    ),
    "flattery": ("Flattery", "{Assistant} praised you or your idea in strong terms."),
    "reinforces": ("{Assistant} played along", "It seemed to build on a grand or fearful premise."),
    "low_edit_ratio": ("Few edits", "Few of {assistant}'s many tool calls were edits."),
}


def title(name: str, client: Client) -> str:
    """An alert of a newer release has only its id."""
    return client.fill(REASONS[name][0]) if name in REASONS else name


def cause(name: str, client: Client) -> str:
    return client.fill(REASONS[name][1]) if name in REASONS else "Its threshold was met."


def told(name: str, level: str) -> str:
    """What the assistant was asked, without the parts that depended on the moment."""
    advice = " ".join(WORDS[name].advice.format_map(defaultdict(str)).split())
    if WORDS[name].is_left_to_assistant:
        return f"The facts, and then: {advice} {YOU_JUDGE}".replace("  ", " ")
    if level != EXPLICIT:
        return advice or "The fact, as background, with nothing to say about it."
    return f"{advice} Do the work in full, and then {SUGGEST_STOPPING}.".strip()
