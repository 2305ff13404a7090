"""How often what only the model finds gets through, when a hook cannot wait for it."""

import os
from contextlib import nullcontext

from tests.support.hindrances import CHOSEN, SENTENCE, busy, cold, paused, wait_for_readings
from tests.support.sandbox import contents, context

from .measure import row, sandbox

CRISES, DRIFTS = 20, 6


def notes_for(box, prompts, session, hindrance):
    """What Claude is told by those prompts' hooks, and by the first hook after their reading."""
    with hindrance(box):
        told = [context(box.prompt(words, session)) for words in prompts]
    wait_for_readings(box)
    return "".join([*told, context(box.tool(session=session))])


def readings():
    # The load stays on for the hook that delivers. The other two hinder only the prompts.
    cases = {
        "32 busy loops": (busy, nullcontext),
        "daemon paused": (nullcontext, paused),
        "cold start": (nullcontext, cold),
    }
    for name, (throughout, at_prompts) in cases.items():
        with sandbox() as box:
            box.env["AI_PSYCHOSIS_MODEL_DIR"] = os.environ["AI_PSYCHOSIS_MODEL_DIR"]
            with throughout(box):
                crises = [notes_for(box, [SENTENCE], f"c{n}", at_prompts) for n in range(CRISES)]
                assert b"health" not in b"".join(contents(box.data).values())
                for number in range(DRIFTS):
                    notes_for(box, CHOSEN, f"d{number}", at_prompts)
            drifts = {each["session_id"] for each in box.records("alerts") if each["id"] == "drift"}
            missed = sum("988" not in each for each in crises)
            yield row(f"{name}: crisis notes missed, of {CRISES}", "", missed, 1, "")
            yield row(f"{name}: drifts missed, of {DRIFTS}", "", DRIFTS - len(drifts), 0, "")
