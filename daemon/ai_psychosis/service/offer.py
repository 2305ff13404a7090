"""Offer the multilingual model, once, to a person most of whose prompts are not in English."""

from ..detect.model.release import MULTILINGUAL
from ..engine.wording import NAME
from ..store.live import FOREIGN_PROMPTS, PROMPTS, Store
from .notices import cli_path

LEAST_PROMPTS, STRETCH = 10, 40  # each stretch is judged apart, so a change of habit is noticed


def after_prompt(store: Store, is_foreign: bool) -> str:
    """Count one more prompt, and return the offer if it is due."""
    prompts, foreign, offered = map(store.tally, (PROMPTS, FOREIGN_PROMPTS, "offered-multilingual"))
    if offered.count():
        return ""
    if prompts.count() >= STRETCH:
        prompts.clear()
        foreign.clear()
    prompts.add()
    if is_foreign:
        foreign.add()
    if not LEAST_PROMPTS <= prompts.count() < 2 * foreign.count():
        return ""
    offered.add()
    return (
        f"{NAME}: its local model reads only English, and most of your recent prompts are in "
        f"another language. `{cli_path(store.folder)} model install --multilingual` gets one that "
        f"reads those too (a {MULTILINGUAL.megabytes} MB download). This is said only once."
    )
