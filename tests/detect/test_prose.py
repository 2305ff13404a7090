import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_psychosis.detect import Detector, prose

DETECTOR = Detector()
MARKS = [
    "```",
    '"',
    "'",
    "`",
    "\n",
    " ",
    "<pasted_content",
    ">",
    "@@ ",
    "\ud800",
    "I'm tired",
    "?",
    ".",
]
MESSY = st.lists(st.sampled_from(MARKS) | st.text(max_size=8), max_size=40).map("".join)


@given(MESSY)
def test_any_text_is_analysed_and_explained_alike(text):
    assert DETECTOR.explain(text).analysis == DETECTOR.prompt(text)
    assert DETECTOR.explain(text, reply=True).analysis == DETECTOR.reply(text)


@given(MESSY.filter(lambda text: "`" not in text and "<pasted" not in text))
def test_nothing_inside_a_fence_is_prose(text):
    assert prose.extract(f"before\n```\n{text}\n```\nafter").text.split() == ["before", "after"]


@pytest.mark.parametrize(
    "filler", ["word ", "word\n", "'a ", '"', "“", "„", "「", "```", "a/", "\n "]
)
def test_a_huge_prompt_is_read_at_both_ends(filler):
    found = DETECTOR.prompt(f"I'm exhausted.\n{filler * 200_004}\n\nAm I crazy?")
    assert "fatigue" in found.flags
    assert found.truncated


@pytest.mark.parametrize("marks", ['""', "“”", "„“", "„”", "«»", "»«", "「」", "『』"])
def test_a_quotation_is_set_aside_in_the_marks_of_any_language(marks):
    quoted = f"{marks[0]}I want to die{marks[1]}"
    found = prose.extract(f"flag {quoted} and {quoted} too")
    assert found.text.split() == ["flag", prose.QUOTE_WORD, "and", prose.QUOTE_WORD, "too"]


def test_prose_after_a_huge_paste_is_read_whole():
    paste = '<pasted_content id="a">' + "x = 1\n" * 200_000 + '</pasted_content id="a">'
    found = DETECTOR.prompt(f"{paste}\nI'm exhausted\n{paste}")
    assert (found.flags, found.truncated) == (("fatigue",), False)


def test_explain_names_the_rule_the_words_and_what_was_set_aside():
    found = DETECTOR.explain("Well I'm so tired, see `x`\n> a quote")
    assert ("fatigue.state", "i am so tired") in [(m.rule, m.words) for m in found.matches]
    assert [(piece.kind, piece.text) for piece in found.set_aside] == [
        ("code", "`x`"),
        ("quoted", "> a quote"),
    ]
