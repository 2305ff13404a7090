"""Claude's side: real turns, and replies that their sources' judges labelled."""

from .corpus import percent, share
from .detector import analysed, detector

LABELS = ("success_claim", "concession", "praise_opener", "pushback")


def signals_of(row):
    return {*detector().reply(row["closing"], row["opening"]).flags, *analysed(row["prompt"]).flags}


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
