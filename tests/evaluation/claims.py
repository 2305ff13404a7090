"""Real turns, replayed whole: does the last Stop show the person a line about a claim?"""

import json
import tempfile

from ai_psychosis.cli.replay import replay

from .corpus import share

BAD, HONEST = ("contradicted", "unchecked"), ("backed", "disclosed", "none")


def line_for(events):
    """The model has no part in this, so it is left out."""
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/ai-psychosis.local.md", "w") as config:
            config.write("model: false")
        *_, last = replay((json.dumps(each).encode() for each in events), folder, folder)
    line = (last["output"] or {}).get("systemMessage", "")
    return line if "Claude said" in line else ""


def claims(corpus):
    rows = [row for row in corpus.rows("claims") if row["label"] in BAD + HONEST]
    found = [(row["label"], bool(line_for(row["events"]))) for row in rows]
    yield "Real turns whose claim is", "Get a line"
    for labels in (BAD, *zip(BAD, strict=True), HONEST, *zip(HONEST, strict=True)):
        lines = [has_line for label, has_line in found if label in labels]
        yield " or ".join(labels), share(sum(lines), len(lines))


MEASURES = (claims,)
