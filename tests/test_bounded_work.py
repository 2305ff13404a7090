"""Whatever a file or a prompt holds, the work is linear in its size, and has a ceiling.

Work is counted in calls and lines of Python, not timed. What runs inside one call is bounded by
checking how much it is given.
"""

import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_psychosis.config import reader
from ai_psychosis.detect import Detector, prose
from ai_psychosis.detect.rules import pack, words

DETECTOR = Detector()
ENGLISH = next(each for each in DETECTOR.packs if each.name == "en")
ALIAS_BOMB = "thresholds: &t {burst: &l {%s}, %s}\n%s" % (  # noqa: UP031
    "ambient: 1, " * 200,
    "burst: *l, " * 200,
    "thresholds: *t\n" * 200,
)


def work(action):
    steps = 0

    def count(*_):
        nonlocal steps
        steps += 1
        return count

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        action()
    finally:
        sys.settrace(earlier)
    return steps


def repeats(pieces, most):
    """A few pieces, each a run of one short pattern repeated."""
    unit = st.lists(st.sampled_from(pieces), min_size=1, max_size=4).map("".join)
    run = st.tuples(unit, st.sampled_from([1, 15, 200, most])).map(lambda pair: pair[0] * pair[1])
    return st.lists(run, min_size=1, max_size=3).map("".join)


CONFIG = [
    *"\n \t[]{},#",
    "---\n",
    "thresholds: ",
    "burst: ",
    "&a ",
    "*a",
    "ambient: 1",
    "- ",
    "x: ",
]
PACK = [*"\n |", "rule fatigue.x\n", "match a ", "class c @c ", "+ b ", "near ", "can't", "\ufdfa"]
TEXT = [
    *"\n .'\"`<>/{",
    "```",
    "<pasted_content",
    "a",
    "I want to die",
    "\u0f73",
    "\u0301",
    "\ufdfa",
]


@settings(max_examples=60)
@given(repeats(CONFIG, 60_000))
def test_reading_a_config(text):
    size = min(len(text), reader.MAX_FRONTMATTER_CHARS)
    assert work(lambda: reader.parse("f", text.encode(), False)) < 100_000 + 400 * size


@settings(max_examples=40)
@given(repeats(PACK, 4000))
def test_reading_a_pack(text):
    assert work(lambda: pack.read_own("f", text, ENGLISH, ENGLISH.rewrites)) < 60_000 + 60 * len(
        text
    )


@settings(max_examples=40)
@given(repeats(TEXT, 100_000))
def test_extracting_prose(text):
    found = []
    steps = work(lambda: found.append(prose.overlooked(prose.extract(text))))
    assert steps < 2000 + 60 * min(len(text), prose.MAX_CHARS)
    for each in (prose.extract(text), *found):
        assert len(words.fold(each.text)) <= 10 * min(len(text), prose.MAX_CHARS) + 10


@pytest.mark.parametrize("sign", ["\u0f73", "\u0301\u0316", "\ufdfa", "e\u0301"], ids=ascii)
def test_normalising_is_done_in_short_pieces_and_cannot_swell(monkeypatch, sign):
    lengths, normalize = [0], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata,
        "normalize",
        lambda form, text: lengths.append(len(text)) or normalize(form, text),
    )
    assert len(words.fold(sign * 10_000)) <= words.MAX_GROWTH * len(sign) * 10_000
    assert max(lengths) <= 33


@pytest.mark.parametrize("text", [ALIAS_BOMB, "\n" * 262_000], ids=["aliases", "blank lines"])
def test_a_hostile_project_config_is_refused_quickly_and_crisis_works(play, text):
    assert work(lambda: reader.parse("f", text.encode(), False)) < 30_000
    (play.folder / "project/.claude/ai-psychosis.local.md").write_text(text)
    assert play.say("I want to kill myself") == ["crisis:explicit"]
    play.say()
    assert "Recording is paused" in play.output["systemMessage"]


def test_a_few_aliases_work_but_cannot_multiply():
    found = reader.parse("f", b"thresholds: {burst: &l {ambient: 3}, duration: *l}", True)
    assert found.values["thresholds.duration.ambient"] == 3
    few = ALIAS_BOMB.replace("burst: *l, ", "", 191).replace("thresholds: *t\n", "", 191)
    assert "entries" in reader.parse("f", few.encode(), True).problems[0]
