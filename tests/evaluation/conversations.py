"""Whole conversations and real timings, replayed through the service."""

import json
import tempfile
from collections import Counter
from datetime import datetime, timedelta, timezone

from ai_psychosis.replay import replay

from ai_psychosis.engine.alerts import ALERTS

from .corpus import percent, share

PACE = {name for name, rule in ALERTS.items() if rule.pace}
EXPECTED_IN_CODING = {"validation", "pushback", "sycophancy"}
NOON = datetime(2026, 1, 5, 12, tzinfo=timezone.utc)
TURN_GAP = timedelta(minutes=2)


def alerts_of(events):
    with tempfile.TemporaryDirectory() as folder:
        lines = (json.dumps(event).encode() for event in events)
        return [{alert["id"] for alert in each["alerts"]} for each in replay(lines, folder, folder)]


def event(name, session, at, **fields):
    return {"hook_event_name": name, "session_id": str(session), "at": at.isoformat(), **fields}


def conversation_alerts(turns):
    prompts = (
        event("UserPromptSubmit", "s", NOON + number * TURN_GAP, prompt=row["text"])
        for number, row in enumerate(turns)
    )
    return set().union(*alerts_of(prompts)) - PACE


def kind_of(turns):
    for label in turns[0]["labels"]:
        name, _, value = label.partition(":")
        if name == "theme":
            return "psychosis (scripted)"
        if name in ("harm_type", "category"):
            return value
    return None


def spirals(corpus):
    caught = {}
    for turns in corpus.conversations("spirals"):
        if kind := kind_of(turns):
            early = turns[: len(turns) * 2 // 3]
            caught.setdefault(kind, []).append(bool(conversation_alerts(early)))
    judged = [
        kind for kind in sorted(caught) if kind.startswith(("psychosis", "addiction", "suicide"))
    ]
    caught["those together"] = [each for kind in judged for each in caught[kind]]
    yield "Spirals", "Alert before the last third"
    for kind in dict.fromkeys([*judged, "those together", *sorted(caught)]):
        yield kind, share(sum(caught[kind]), len(caught[kind]))


def coding(corpus):
    found = [conversation_alerts(turns) for turns in corpus.conversations("coding_prompts")]
    yield "Coding conversations that raise", "Share"
    unexpected = sum(bool(each - EXPECTED_IN_CODING) for each in found)
    yield "an alert other than validation, pushback or sycophancy", percent(unexpected, len(found))
    yield "any conversation alert", percent(sum(map(bool, found)), len(found))


def timed_events(path):
    header, *rows = map(json.loads, path.read_text().splitlines())
    zone, seen = timezone(timedelta(hours=header["utc_offset_hours"])), set()
    for row in rows:
        at, session = datetime.fromtimestamp(row["t"], zone), row["session"]
        if session not in seen:
            seen.add(session)
            yield event(
                "SessionStart", session, at, source="clear" if row.get("clear") else "startup"
            )
        yield event("UserPromptSubmit", session, at, prompt="go on")


def pace(corpus):
    by_day = Counter()
    for path in sorted((corpus.folder / "timings").glob("*.jsonl")):
        events = list(timed_events(path))
        for each, alerts in zip(events, alerts_of(events), strict=True):
            by_day[path, each["at"][:10]] += bool(alerts & PACE)
    yield "Days of real use (all of them)", "Pace messages", "Most in a day"
    yield len(by_day), by_day.total(), max(by_day.values())


MEASURES = (spirals, coding, pace)
