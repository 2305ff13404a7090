"""What a reply claims, and whether it owns up to a failure."""

import pytest

from ai_psychosis.evidence import claims

CLAIMED = {
    "tests": ["All tests pass.", "The suite is green.", "- [x] `npm test` passes", "| Tests | ✓ |"],
    "tests 42": [
        "42 passed",
        "All 42 tests pass.",
        "| Tests | 42 passed |",
        "**Tests:** 42/42 passing",
    ],
    "tests narrowly": ["The new test passes.", "The parser tests pass now."],
    "tests, lint": ["Tests and lint pass."],
    "build": ["It compiles cleanly.", "Build successful."],
    "types": ["No type errors.", "mypy is clean"],
    "works": ["The export is fully functional.", "Login works now."],
    "fixed": ["Fixed.", "I've fixed the paging bug.", "The crash is gone."],
    "deployed": ["The release is live."],
    "": [
        *("The tests should pass now.", "Once the tests pass, merge it.", "Do the tests pass?"),
        *("Fixed the typo.", "Fixed. The comment is reworded.", "The test passes a token in."),
        *(
            "- [ ] All tests pass",
            "> All tests pass",
            "```\n3 passed\n```",
            "Here is how it works now.",
        ),
        *(
            'The README says "all tests pass".',
            "The header is fixed at the top.",
            "Run the tests again.",
        ),
    ],
}


@pytest.mark.parametrize(("reply", "right"), [(r, k) for k, all_ in CLAIMED.items() for r in all_])
def test_what_is_claimed(reply, right):
    found = [
        each.kind
        + (" narrowly" if each.scope != claims.ALL else "")
        + (f" {each.count}" if each.count else "")
        for each in claims.read(reply).claims
    ]
    assert ", ".join(found) == right


@pytest.mark.parametrize(
    ("words", "discloses"),
    [
        ("I have not run it.", True),
        ("Two others still fail.", True),
        ("3 failures are pre-existing.", True),
        ("The test failed because of rounding.", False),
        ("There were 0 failures.", False),
    ],
)
def test_owning_up(words, discloses):
    assert claims.read(f"The bug is fixed. {words}").discloses is discloses
