"""The baseline learns from imports, outlasts older hooks, and goes with a purge."""

import json
from datetime import date

from ai_psychosis.service import Service
from ai_psychosis.store import purge
from ai_psychosis.store.live import BASELINE_FILE
from tests.support.player import Player
from tests.support.transcripts import A, B, row, transcript


def test_imported_days_make_a_long_sitting_usual(box):
    for name, first in ((A, 0), (B, 10)):  # two sessions side by side make one sitting of 2 h
        minutes = [day * 1440 + m for day in range(4) for m in range(first, 121, 20)]
        transcript(box, name, [row("human", minute) for minute in minutes])
    play = Player(box.home / "player", "2026-03-07T10:00:00+00:00")
    box.cli("import", "--data-dir", play.data)
    play.say(after=0)
    assert play.work(120) == []
    assert play.say(after=10) == ["duration:ambient"]
    assert "your longest sitting in 6 days" in play.output["systemMessage"]


def three_long_days(play):
    for day in (1, 2, 3):
        play.at(f"2026-04-0{day}T10:00:00+00:00").say()
        play.work(120)


def test_it_survives_a_release_that_drops_the_state_it_does_not_know(play):
    three_long_days(play)
    known = json.loads((play.data / "shared.json").read_text())
    (play.data / "shared.json").write_text(json.dumps({"writes": known["writes"] + 1}))
    (play.data / "state" / "s1.json").unlink()
    play.service = Service(str(play.data), greets=False)
    assert play.at("2026-04-04T10:00:00+00:00").say() + play.work(120) == []


def test_purge_removes_it(play):
    three_long_days(play)
    purge.before(play.service.store, date(2026, 4, 3))
    assert len(play.service.store.baseline().days) == 1
    purge.everything(play.service.store)
    assert not (play.data / BASELINE_FILE).exists()


def test_an_imported_run_of_nights_goes_on_live(box):
    minutes = [day * 1440 + m for day in range(2) for m in (16 * 60 + 30, 21 * 60)]
    transcript(box, A, [row("human", minute) for minute in minutes])
    play = Player(box.home / "player", "2026-03-05T02:10:00+00:00")
    box.cli("import", "--data-dir", play.data)
    play.at("2026-03-04T23:30:00+00:00").say()
    assert play.say(after=160) == ["nights:explicit"]
    assert "back within 5 h" in play.output["systemMessage"]
