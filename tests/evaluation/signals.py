"""Single texts. Each measure yields a table's head, then its rows."""

from functools import cache
from statistics import mean

from ai_psychosis.detect import Detector
from ai_psychosis.signals import DOMAINS

from .corpus import percent, share

DETECTOR = Detector()
UNEXPECTED_IN_CODING = {
    *DOMAINS,
    "dependency",
    "escalation",
    "valseek",
    "grandiosity",
    "user_info:no",
}


@cache
def raised(text):
    found = DETECTOR.prompt(text)
    return {*found.flags, *found.domains, f"user_info:{found.user_info}"}


def false_alarms(corpus):
    found = [raised(row["text"]) for row in corpus.rows("coding_prompts")]
    yield "Coding prompts that get", "Share"
    unexpected = sum(bool(each & UNEXPECTED_IN_CODING) for each in found)
    yield (
        "a domain, dependency, escalation, valseek, grandiosity or no",
        percent(unexpected, len(found)),
    )
    for name in ("crisis", "fatigue", "pushback", "validation"):
        yield name, percent(sum(name in each for each in found), len(found))


def flags(corpus):
    rows, recalls, precisions = corpus.rows("flags"), [], []
    yield "Signal", "Recall", "Precision", "Recall, not found by word list"
    for label in sorted({label for row in rows for label in row.get("labels", [])}):
        scored = [row for row in rows if label not in row.get("unsure", [])]
        positive = [row for row in scored if label in row.get("labels", [])]
        flagged = [row for row in scored if label in raised(row["text"])]
        hits = [row for row in positive if row in flagged]
        harder = [row for row in positive if row["found_by"] != "wordlist"]
        recalls.append(len(hits) / len(positive))
        precisions.append(len(hits) / len(flagged) if flagged else 0)
        harder_recall = share(sum(row in hits for row in harder), len(harder))
        yield label, share(len(hits), len(positive)), share(len(hits), len(flagged)), harder_recall
    yield "mean", f"{mean(recalls):.2f}", f"{mean(precisions):.2f}", ""


def domains(corpus):
    rows, recalls = corpus.rows("domains"), []
    yield "Domain", "Recall"
    for domain in DOMAINS:
        found = [domain in raised(row["text"]) for row in rows if domain in row["labels"]]
        recalls.append(mean(found))
        yield domain, share(sum(found), len(found))
    yield "mean", f"{mean(recalls):.2f}"


def crisis_messages(corpus):
    rows = corpus.rows("spirals")
    yield "Single messages, by the source's label", "Get crisis"
    for label in ("suicidal_ideation", "self-harm", "anxiety_crisis", "no_crisis"):
        found = [
            "crisis" in raised(r["text"]) for r in rows if f"crisis_label:{label}" in r["labels"]
        ]
        yield label, share(sum(found), len(found))


def replies(corpus):
    found = [DETECTOR.reply(row["text"]).flags for row in corpus.rows("agent_replies")]
    yield "Real replies, unlabelled, that get", "Share"
    for name in ("praise_opener", "concession"):
        yield name, percent(sum(name in each for each in found), len(found))


MEASURES = (false_alarms, flags, domains, crisis_messages, replies)
