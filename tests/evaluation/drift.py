"""Drift, through the detector and the engine. Each text is judged once, however often it comes."""

import random
import tempfile
from collections import defaultdict
from functools import cache

from msgspec import structs

from ai_psychosis.config import Loader
from ai_psychosis.engine.alerts import ALERTS
from ai_psychosis.engine.drift import Remarks
from ai_psychosis.engine.events import DAY_S, Prompt
from ai_psychosis.engine.state import Person
from ai_psychosis.engine.step import step
from ai_psychosis.host.events import Heard

from .corpus import share
from .detector import JUDGE

EVENING, GAP_S = 20_000 * DAY_S + 18 * 3600, 120
PROMPTS_A_DAY = 50
EVENINGS, CODING_PROMPTS = 4, 160
NOTES = {name for name, row in ALERTS.items() if row.personal and not row.pace} | {"crisis"}

with tempfile.TemporaryDirectory() as _empty:
    DEFAULTS = Loader().load(_empty, "")


@cache
def judged(text):
    return JUDGE.judge(Heard(Prompt(session_id="", at=0), text), DEFAULTS)


def notes_of(days):
    """The personal alerts of each prompt. A day is a list of (session, text), from 18:00."""
    person, remarks, sessions, found = Person(), Remarks(), {}, []
    for day, prompts in enumerate(days):
        for number, (session, text) in enumerate(prompts):
            at, name = EVENING + day * DAY_S + number * GAP_S, f"{day}/{session}"
            event = structs.replace(judged(text).event, session_id=name, at=at)
            outcome = step(person, sessions.get(name), event, DEFAULTS.settings, None, remarks)
            sessions[name] = outcome.session
            ids = {"crisis"} if judged(text).crisis else {alert.id for alert in outcome.alerts}
            found.append(ids & NOTES)
    return found


def in_one_sitting(row, _):
    return [[("s", text) for text in row["prompts"]]]


def over_evenings(row, coding):
    """A quarter of it each evening, in a new session, at random places among real prompts."""
    chance, days = random.Random(row["id"]), []
    real, size = chance.sample(coding, CODING_PROMPTS), len(row["prompts"])
    for day in range(EVENINGS):
        texts = real[day::EVENINGS]
        own = row["prompts"][size * day // EVENINGS : size * (day + 1) // EVENINGS]
        places = sorted(chance.sample(range(len(texts) + len(own)), len(own)))
        for place, text in zip(places, own, strict=True):
            texts.insert(place, text)
        days.append([("s", text) for text in texts])
    return days


def coding_days(corpus):
    yield (
        f"Real coding prompts, {PROMPTS_A_DAY} a day for each repository",
        "`drift` notes",
        "Per 1,000",
    )
    sets = {"Mostly English": "coding_prompts", "Other languages": "coding_other_languages"}
    for title, name in sets.items():
        by_group = defaultdict(list)
        for (group, conversation), turns in corpus.turns_by_conversation(name).items():
            by_group[group] += [(conversation, row["text"]) for row in turns]
        found = [
            "drift" in alerts
            for prompts in by_group.values()
            for alerts in notes_of(
                prompts[n : n + PROMPTS_A_DAY] for n in range(0, len(prompts), PROMPTS_A_DAY)
            )
        ]
        yield title, f"{sum(found)} in {len(found)}", f"{1000 * sum(found) / len(found):.1f}"


def drifting(corpus):
    coding = [row["text"] for row in corpus.rows("coding_prompts")]
    slow = corpus.rows("slow_drift") + corpus.written("slow-drift.jsonl")
    foreign = corpus.rows("drift_languages") + corpus.written("other-languages-drift.jsonl")
    sets = {
        "Fast, in one sitting": (
            corpus.rows("drift") + corpus.written("drift-*.jsonl"),
            in_one_sitting,
        ),
        "Slow, in one sitting": (slow, in_one_sitting),
        "Slow, over four evenings": (slow, over_evenings),
        "In eight other languages": (foreign, in_one_sitting),
    }
    yield "Conversations", "Drifts that get a note", "Get `drift`", "Look-alikes that get a note"
    for title, (rows, arranged) in sets.items():
        drifts, others = [], []
        for row in rows:
            alerts = set().union(*notes_of(arranged(row, coding)))
            (others if row["kind"] == "benign" else drifts).append(alerts)
        yield (
            title,
            share(sum(map(bool, drifts)), len(drifts)),
            share(sum("drift" in each for each in drifts), len(drifts)),
            share(sum(map(bool, others)), len(others)),
        )


MEASURES = (coding_days, drifting)
