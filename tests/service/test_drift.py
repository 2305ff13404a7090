"""The evidence for drift on disk, and the offer of the multilingual model."""

import json
from datetime import date

import pytest

from ai_psychosis.service import Service
from ai_psychosis.store import purge
from ai_psychosis.store.live import DRIFT_FILE
from tests.support.sandbox import context

REMARK = "You are the only one who understands me"
SPANISH = "por favor arregla el error que sale en la página de inicio"


def evenings(play, days):
    for day in days:
        play.service = Service(str(play.data), greets=False)  # as after a restart
        play.at(f"2026-04-0{day}T19:00:00+00:00").start(session=f"s{day}")
        alerts = play.say(REMARK, session=f"s{day}")
    return alerts


def kept(play):
    return json.loads((play.data / DRIFT_FILE).read_bytes())


def test_it_outlives_sessions_and_the_daemon_and_keeps_only_sums(play):
    assert evenings(play, (1, 2, 3, 4)) == ["drift:ambient"]
    assert "On 4 of the last 4 days, in sessions that you cannot see" in context(play.output)
    assert list(kept(play)) == ["days"]
    assert list(kept(play)["days"].values()) == [{"dependency": 0.8}] * 4


@pytest.mark.parametrize("discreet", [False, True])
def test_why_shows_what_is_kept_unless_discreet(play, discreet):
    play.configure(f"discreet: {discreet}")
    evenings(play, (1, 2, 3, 4))
    play.event("UserPromptExpansion", session="s4", command_name="ai-psychosis:interaction-why")
    said = play.output["systemMessage"]
    assert ("Wed 01 Apr: 0.8 for relying on Claude" in said) is not discreet


def test_purge_removes_it(play):
    evenings(play, (1, 2, 3))
    purge.before(play.service.store, date(2026, 4, 3))
    assert len(kept(play)["days"]) == 1
    purge.everything(play.service.store)
    assert not (play.data / DRIFT_FILE).exists()


@pytest.mark.parametrize("content", [b"", b"{", b'{"days": []}', b'{"days": {"1": {"new": 1}}}'])
def test_a_damaged_file_starts_afresh(play, content):
    play.say()
    (play.data / DRIFT_FILE).write_bytes(content)
    play.say(REMARK)
    assert list(kept(play)["days"].values()) == [{"dependency": 0.8}]


@pytest.mark.parametrize(
    ("config", "prompts", "offers"),
    [
        ("", [SPANISH, "请修复登录页面的错误", "ok"], 1),
        ("", [SPANISH, "fix the login page", "ok"], 0),
        ("model: false", [SPANISH], 0),
        ("model: multilingual", [SPANISH], 0),
    ],
)
def test_the_multilingual_model_is_offered_once_if_most_prompts_need_it(
    play, config, prompts, offers
):
    play.configure(config)
    lines = []
    for words in prompts * 30:
        play.service = Service(str(play.data))
        play.say(words, after=2)
        lines.append(play.output.get("systemMessage", ""))
    assert sum("model install --multilingual" in line for line in lines) == offers
