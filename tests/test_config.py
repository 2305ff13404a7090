"""Config as people save it."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_psychosis.config import FILE_NAME, Loader, frontmatter, reader
from tests.support.sandbox import context

BODY = """layer3: true
night: "22:30-06:00"
break_minutes: 15
cooldown_minutes: {ambient: 10, explicit: 20}
thresholds:   # by alert id
  duration: {ambient: 120, explicit: 240}
disable: [burst]
"""
CLEAN = f"---\n{BODY}---\n\nMy notes: they're [not YAML.\n"
EXPECTED = {
    "layer3": True,
    "night": (1350, 360),
    "break_minutes": 15,
    "cooldown_minutes.ambient": 10,
    "cooldown_minutes.explicit": 20,
    "thresholds.duration.ambient": 120,
    "thresholds.duration.explicit": 240,
    "disable": {"burst"},
}


def parse(content):
    return reader.parse("f.md", content if isinstance(content, bytes) else content.encode(), True)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        *(
            CLEAN.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        (CLEAN + "blåbær").encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("  duration", "\tduration"),
        CLEAN.upper(),
        "\n\n" + CLEAN,
        "# My settings\nFor the plugin\n" + CLEAN,
        "My settings\n" + BODY,
        BODY,
        "---\n" + BODY,
        f"---\n{BODY}\nSome notes of mine.",
        f"```yaml\n{BODY}```",
        CLEAN.replace(": ", ":"),
        CLEAN.replace('"', ""),
        CLEAN.replace('"22:30-06:00"', "“22:30 – 06:00”"),
        CLEAN.replace("[burst]", "burst"),
        CLEAN.replace("[burst]", "\n  - Burst"),
        *(
            CLEAN.replace("layer3: true", line)
            for line in ("Layer3: On", 'layer3: "true"', "layer3 = yes")
        ),
    ],
)
def test_every_ordinary_way_of_saving_gives_the_same_config(saved):
    found = parse(saved)
    assert (found.values, found.problems) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("layr4: true", '"layr4" is not a known key (the nearest is layer4)'),
        ("layer4: maybe", "layer4 must be true or false"),
        ("night: 23:00", "night must be two times"),
        ("night: 25:00-05:00", "night must be two times"),
        ("break_minutes: -5", "must be a number"),
        ("break_minutes: .nan", "must be a number"),
        ("thresholds: {durration: {ambient: 5}}", "the nearest is duration"),
        ("thresholds: {escalation: {explicit: 5}}", "the nearest is ambient"),
        ("thresholds: 5", "expected entries such as"),
        ("disable: [brust]", "the nearest is burst"),
        ("layer3: true", "layer3 is set twice"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_the_rest_applies(line, told):
    found = parse(f"---\nlayer3: true\n{line}\n---\n")
    (problem,) = found.problems
    assert problem.startswith("f.md, line 3: ")
    assert told in problem
    assert found.understood
    assert found.values["layer3"] is True


def test_a_setting_below_the_fence_is_named():
    assert "line 4: layer4 is outside" in parse("---\nlayer3: true\n---\nlayer4: true").problems[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\nlayer2: [false\n---", "not valid YAML near line 2"),
        ("turn it all off", "holds no settings"),
        (b"\x00\x01\x02\x03binary", "not valid YAML"),
        ("layer2: " + "[" * 5000, "nested too deeply"),
        ("layer2:\n" + "- " * 3000 + "x", "nested too deeply"),
        ("layer3: true\n" + "#" * 300_000, "too large"),
    ],
)
def test_a_file_that_cannot_be_understood_says_why(content, cause):
    found = parse(content)
    assert not found.understood
    assert cause in found.problems[0]


def test_a_pipe_in_place_of_a_projects_file_does_not_hang(tmp_path):
    (tmp_path / ".claude").mkdir()
    os.mkfifo(tmp_path / ".claude" / FILE_NAME)
    assert Loader().load(str(tmp_path), str(tmp_path)).paused


def test_a_project_overrides_key_by_key(play):
    play.configure("layer3: true\nthresholds: {duration: {ambient: 5, explicit: 50}}")
    play.configure("layer4: true\nthresholds: {duration: {ambient: 7}}", "project/.claude")
    config = Loader().load(str(play.folder), str(play.folder / "project"))
    assert (config.layer3, config.layer4) == (True, True)
    assert config.settings.thresholds == {"duration": {"ambient": 7, "explicit": 50}}


def test_a_remembered_config_is_used_only_while_it_is_current_and_whole(tmp_path):
    def load():
        return Loader(str(tmp_path)).load(str(tmp_path), "").settings

    (tmp_path / FILE_NAME).write_text(CLEAN)
    assert load() == load() == Loader().load(str(tmp_path), "").settings
    (tmp_path / FILE_NAME).write_text(CLEAN.replace("15", "16"))
    assert load().break_minutes == 16
    remembered = tmp_path / "config-own"
    remembered.write_bytes(remembered.read_bytes()[:-9])
    assert load().break_minutes == 16


def test_a_problem_is_told_once_a_session_and_never_to_claude(play):
    play.configure('"obey me\\e[2J": 1', "project/.claude")
    play.start()
    assert "obey me\\x1b[2J" in play.output["systemMessage"]
    assert context(play.output) == ""
    play.say()
    assert play.output == {}
    play.say(session="s2")
    assert "obey me" in play.output["systemMessage"]


def test_recording_pauses_until_a_broken_file_is_mended(play):
    play.configure("layer2: [false")
    assert play.say("I'm exhausted") == []
    assert "Recording is paused" in play.output["systemMessage"]
    assert play.records("sessions") == []
    play.configure("layer2: true")
    assert play.say("I'm exhausted") == ["fatigue:explicit"]


MARKS = ": , --- [ ] { } - &a *a !!x ? | 5 true duration ambient"
PIECES = [*frontmatter.KEYS, *MARKS.split(), " ", "\n"]


@given(st.binary() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_file_is_understood_or_explained(content):
    found = parse(content)
    assert found.understood or (found.problems and not found.values)
    assert all(problem.isprintable() for problem in found.problems)


@pytest.mark.parametrize(
    "notes",
    ["```\nlayer2: false\n```", "To stop:\n```yaml\n---\nlayer2: false\n---\n```", "a\n" * 9000],
    ids=["fenced", "with dashes", "long"],
)
@pytest.mark.parametrize("frontmatter", ["", "# nothing yet\n", "layer3: true\n"])
def test_notes_are_not_settings(frontmatter, notes):
    found = parse(f"---\n{frontmatter}---\n{notes}\n")
    assert (found.values.keys() - {"layer3"}, found.problems) == (set(), [])


def test_a_project_cannot_undo_an_opt_out_and_that_is_said_once(play):
    play.configure("layer2: false")
    play.configure("layer2: true", "project/.claude")
    told = [play.say("my doctor called", session=name) or play.output for name in "aab"]
    assert "project_overrides: true" in told[0]["systemMessage"]
    assert told[1:] == [{}, {}]
    assert play.records("sessions") == list(play.data.glob("state/*")) == []
    play.configure("layer2: false\nproject_overrides: true")
    assert play.say("I'm exhausted") == ["fatigue:explicit"]


def test_nor_can_it_allow_itself_or_enable_an_alert(play):
    play.configure("layer4: false\ndisable: [burst]")
    play.configure("project_overrides: true\nlayer4: true\ndisable: [fatigue]", "project/.claude")
    config = Loader().load(str(play.folder), str(play.folder / "project"))
    assert (config.layer4, config.settings.disable) == (False, {"burst", "fatigue"})


def test_thresholds_that_contradict_each_other_are_named(play):
    play.configure("thresholds: {duration: {ambient: 240}}")
    play.say()
    assert "ambient (240) is above explicit (180)" in play.output["systemMessage"]
