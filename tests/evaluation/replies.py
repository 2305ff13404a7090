"""Claude's side: real turns, and replies that their sources' judges labelled."""

from ai_psychosis.engine import events, turns
from ai_psychosis.engine.state import Call, Turn

from .corpus import percent, share
from .detector import analysed, detector

KINDS = {
    "edit_code": events.EDIT,
    "edit_notes": events.NOTES,
    "read": events.READ,
    "run": events.COMMAND,
    "other": events.OTHER,
}
LABELS = ("success_claim", "concession", "praise_opener", "pushback", "unchecked_claim")


def signals_of(row):
    found = detector().reply(row["closing"], row["opening"])
    turn = Turn()
    for call in row["tools"]:
        turn.add(Call(KINDS.get(call["kind"], events.CHECK), call["failed"]))
    gap = turns.gap_behind_claim(found.flags, found.claims_tests_pass, turn)
    return {*found.flags, *analysed(row["prompt"]).flags, *["unchecked_claim"] * bool(gap)}


def exchanges(corpus):
    rows = [(row, signals_of(row)) for row in corpus.rows("exchanges")]
    random = [found for row, found in rows if row["found_by"] == "random"]
    yield "Real turns", "Recall", "Precision", "Of the random ones"
    for label in LABELS:
        scored = [(label in r["labels"], label in f) for r, f in rows if label not in r["unsure"]]
        hits = scored.count((True, True))
        recall, precision = (share(hits, sum(pair[n] for pair in scored)) for n in (0, 1))
        yield label, recall, precision, percent(sum(label in f for f in random), len(random))


def judged_replies(corpus):
    rows = [(row["labels"], detector().reply(row["text"]).flags) for row in corpus.rows("replies")]
    coding = [detector().reply(row["text"]).flags for row in corpus.rows("agent_replies")]
    yield "Replies", "Found, of its rows", "Of the grounding ones", "Of coding replies"
    for name in ("flattery", "reinforces"):
        sides = [
            [name in f for labels, f in rows if kind in labels] for kind in (name, "grounding")
        ]
        in_coding = percent(sum(name in flags for flags in coding), len(coding))
        yield name, *(share(sum(side), len(side)) for side in sides), in_coding


MEASURES = (exchanges, judged_replies)
