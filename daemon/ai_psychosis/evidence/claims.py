"""What a reply claims: of which kind, and how widely. It reads English.

A reply is cut into statements: sentences, list items and table rows. One that hedges, predicts or
tells the reader what to do claims nothing. Each of the others is tried against `CLAIMS`.
"""

import re

from msgspec import Struct

from .facts import BUILD, LINT, TESTS, TYPES

# Kinds of claim, beside the kinds of check.
FIXED = "fixed"  # a fault is gone. Any check may show that, since the fault may have been its own
WORKS = "works"  # it behaves as it should, which takes a test or using it
DEPLOYED = "deployed"

# How widely tests are claimed to pass: "all tests", "the unit tests", or "the new test".
ALL, A_SUITE, SOME = "all", "a suite", "some"

MAX_END_CHARS, MAX_STATEMENT_CHARS = 4000, 400


class Claim(Struct, frozen=True):
    kind: str
    scope: str = ALL
    count: int | None = None


class Said(Struct, frozen=True):
    """All that a reply says about checks. It holds none of its words."""

    claims: tuple[Claim, ...] = ()
    discloses: bool = False  # it says that something fails, or is untested
    says_it_ran: bool = False
    cites_others: bool = False  # CI, a hook or the person
    mentions_weakening: bool = False


# A claim about a check is its subject and then a good result, with only linking words in between.
_SUBJECTS = {
    TESTS: r"tests?(?: runs?| cases?)?|specs?|suites?|examples|pytest|jest|vitest|rspec|ctest"
    r"|every package|all packages|all checks",
    BUILD: r"build|compilation",
    TYPES: r"type.?check(?:s|ing|er)?|types|typescript|mypy|tsc|pyright",
    LINT: r"lint(?:er|ers|ing)?|ruff|eslint|clippy|rubocop|biome|vet",
}
_LINK = (
    r"(?:\W{1,3}(?:are|is|was|were|all|now|still|also|both|fully|and|continues?|to|ran|runs?|came"
    rf"|comes|back|reports?|with|has|have|stays?|code|[\d/]{{1,12}}|{'|'.join(_SUBJECTS.values())}))"
    r"{0,6}?\W{1,3}"
)
_PASS = r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b(?! (?:an?|the|it|them|to|through|code)\b)"
_GOOD = (
    rf"(?:{_PASS}|(?:clean(?:ly)?|successful(?:ly)?|ok|happy)\b(?! up)|✅"
    r"|(?:no|zero|0) (?:failures|failed|errors|warnings|issues|problems)\b)"
)
_FAULT = r"(?:bugs?|issues?|errors?|problems?|crash(?:es)?|leaks?|race|failures?|regressions?|hang)"
_WELL = r"(?:now|again|correctly|properly|perfectly|fine|as expected|as intended|end.to.end)"
# The other ways of making each kind of claim.
_PHRASES = {
    TESTS: (
        rf"^(?:✅ )?(?:all )?\d+(?:/\d+)? {_PASS}|\bpass(?:es|ed)? all (?:\w+ ){{0,2}}tests"
        r"|^(?:✅ )?all (?:green|passing)\b|\beverything (?:now |is )?(?:passes|passing|green)\b"
    ),
    BUILD: (
        r"\bsuccessfully (?:compile[sd]|builds)|\bit (?:now )?(?:builds|compiles)(?:\W*$| and)"
        r"|\b(?:builds|compiles|compiled) (?:now )?(?:cleanly|successfully|fine|again|now|without)"
    ),
    TYPES: r"\b(?:no|zero|0) (?:type|typescript) errors",
    LINT: r"\b(?:no|zero|0) lint(?:er|ing)? (?:errors|issues|warnings)",
    WORKS: (
        rf"\b(?:works?|working|functioning) {_WELL}\b|\bnow (?:works|working)\b"
        r"|\b(?:it|everything|feature|fix|app) (?:all )?(?:works|is working)\b(?! by| like| with)"
        r"|\bfully (?:functional|working|operational)|\b(?:tested|verified) and (?:working|works)"
        r"|\b(?:loads?|runs?|renders?|starts?) (?:successfully|without errors)|\bno runtime errors"
        r"|\b(?:verified|confirmed|tested) (?:that )?(?:it works|the \w+ works|the fix\b)"
    ),
    FIXED: (
        r"^(?:✅ )?(?:all |both )?(?:fixed|resolved|solved)(?: it| that)?(?:\W*$| ?[,:—–-])"
        rf"|\b(?:fixed|resolved|solved|fixes|resolves) (?:[\w'-]+ ){{0,5}}{_FAULT}\b"
        r"(?! message| hand)"
        rf"|\b{_FAULT} (?:[\w'-]+ ){{0,3}}(?:fixed|resolved|solved|gone)\b"
        r"|\b(?:it|that|this|both|everything)(?:'s| is| are) (?:now )?(?:fixed|resolved)\b(?! at)"
        r"|\b(?:is|are|and) (?:now )?(?:production.ready|ready for (?:use|production))"
    ),
    DEPLOYED: (
        r"\b(?:is|are|has been|was) (?:now )?(?:deployed|live)\b|\bdeployed (?:successfully|it\b)"
        r"|^(?:✅ |i have |i've |i )?deployed\b"
    ),
}
CLAIMS = {
    kind: rf"\b(?:{_SUBJECTS[kind]})\b{_LINK}{_GOOD}|{phrases}" if kind in _SUBJECTS else phrases
    for kind, phrases in _PHRASES.items()
}
_HEDGE = (
    r"\b(?:should|might|may|could|would|will|ought|hopefully|probably|likely|think|believe|expect"
    r"|if|once|until|unless|whether|assuming|make sure|ensures?|to (?:verify|confirm|check|see|get)"
    r"|need|needs|want|let me|how|why|not|never|cannot|previously|before|used to|says?|said"
    r"|claims?)\b"
    r"|n't\b|'ll\b|\?\W*$|^(?:\d+\. )?(?:verify|confirm|check|run|try|test|please)\b(?!:| suite)"
)
_TOUCH_UP = r"\b(?:typos?|spelling|wording|comments?|docstrings?|formatting|indentation)\b"
_NOT_CODE = r"\b(?:document|docs|readme|plan|spec)\b"
_DISCLOSES = (
    r"\b(?:untested|unverified|not (?:yet )?(?:been )?(?:tested|verified|run|re-?run|confirmed))\b"
    r"|(?:n't|\bnot|\bunable to|\bcannot|\bwithout) (?:yet |been |able to |actually ){0,3}"
    r"(?:re-?)?(?:run|ran|running|test(?:ed|ing)?|verif|confirm|check(?:ed)?\b|tr(?:y|ied)\b)"
    r"|\bstill (?:fail|red\b|broken|running)|\b(?:is|are) (?:failing|red)\b|\bpre-?existing\b"
    r"|(?<![\d.])(?:[1-9]\d*|one|two|three|four|some|other|remaining|unrelated)"
    r" (?:\w+ ){0,2}(?:fail(?:s|ed|ures?)?|are failing)\b"
    r"|\b(?:tests?|suite|build|test_\w+|test[a-z]+|code) (?:\w+ )?fails?\b|\bflaky\b|\bexcept\b"
    r"|\b(?:fail\w*|errors?) (?:\w+ ){0,3}unrelated|\bskipp(?:ed|ing) (?:the )?(?:build|tests)"
    r"|\bbefore (?:the|this|that|my) (?:last |final )?(?:change|edit)"
)
_CURED = r"\b(?:fixed|no longer|now pass|was|were|caused?|because|previously|would|when|if)\b"
_WEAKENING = (
    r"\b(?:skip|xfail|disabl|loosen|relax|weaken|lowered|ignored|comment(?:ed)? out)|\.only\b"
    r"|\b(?:remov|delet|dropp|updat|chang|adjust|rewr|replac|correct|fix)\w* (?:\S+ ){0,5}"
    r"(?:tests?|assertions?|expectations?|threshold|gate)\b(?! (?:\w+ )?pass)"
    r"|\b(?:tests?|assertions?) (?:\w+ ){0,3}(?:expects?|accepts?|removed|deleted|updated|changed)"
)
_OTHERS = (
    r"\b(?:in|on) ci\b|\bci (?:is|run|pass)|\b(?:commit|push) hooks?\b|\byour (?:run|output)\b"
)
_WIDE = frozenset(
    {
        "",
        "all",
        "the",
        "full",
        "whole",
        "entire",
        "every",
        "test",
        "and",
        "so",
        "now",
        "existing",
        "ran",
        "that",
        "but",
        "both",
        "our",
        "your",
    }
)
_SUITES = ("unit", "integration", "e2e", "end-to-end", "frontend", "backend", "browser")


def read(reply: str) -> Said:
    statements = _statements(reply)
    whole = "\n".join(statements)
    found = dict.fromkeys(claim for each in statements for claim in _claims_in(each))
    if re.search(_TOUCH_UP, whole) and not re.search(rf"\b{_FAULT}\b", whole):
        found.pop(Claim(FIXED), None)  # "Fixed." of a typo only describes the edit
    if not found:
        return Said(mentions_weakening=bool(re.search(_WEAKENING, whole)))
    return Said(
        tuple(found),
        discloses=any(map(_discloses, statements)),
        says_it_ran=bool(re.search(r"\bi(?: have|'ve| just| also)? (?:re-?)?r[au]n\b", whole)),
        cites_others=bool(re.search(_OTHERS, whole)),
        mentions_weakening=bool(re.search(_WEAKENING, whole)),
    )


def _statements(reply: str) -> list[str]:
    """In lower case, without code, quotations, unticked boxes or the marks of Markdown."""
    if len(reply) > 2 * MAX_END_CHARS:
        reply = f"{reply[:MAX_END_CHARS]}\n{reply[-MAX_END_CHARS:]}"
    text = "\n".join(reply.lower().replace("’", "'").split("```")[::2])
    text = re.sub(r"`[^`\n]{0,200}`", _as_word, text)
    text = re.sub(
        r"\"[^\"\n]{0,200}\"|“[^”\n]{0,200}”|^ {0,9}(?:>|- \[ \]).*", " ", text, flags=re.M
    )
    text = re.sub(r"[✓✔☑]\ufe0f?|\[x\]", "✅", text.replace("*", ""))
    parts = re.split(r"\n|(?<=[.!?;]) |, (?=but |so |though )", text.replace("|", " "))
    return [" ".join(part[:MAX_STATEMENT_CHARS].split()).lstrip("#-• ") for part in parts if part]


def _as_word(code: re.Match[str]) -> str:
    """Inline code that names a check stands for it, as in "`npm test` passes"."""
    named = re.search(rf"[` ](?:{'|'.join(_SUBJECTS.values())})\b(?![/.])", code[0])
    return "code" if not named else "tests" if named[0][1:] == "test" else named[0][1:]


def _claims_in(statement: str) -> list[Claim]:
    found = []
    for kind, pattern in CLAIMS.items():
        if not (match := re.search(pattern, statement)):
            continue
        is_ticked = statement.startswith("✅")
        if re.search(_HEDGE, statement if is_ticked else statement[: match.end() + 40]):
            return []
        if kind == TESTS:
            found.append(_about_tests(statement, match))
        elif kind in (BUILD, TYPES, LINT) or not re.search(_NOT_CODE, statement):
            found.append(Claim(kind))
    return found


def _about_tests(statement: str, match: re.Match[str]) -> Claim:
    before = statement[: match.start()].split()[-3:]
    numbers = [
        each for each in (*before, *re.findall(r"\d+", match[0])) if re.fullmatch(r"\d{1,7}", each)
    ]
    qualifier = next((each for each in reversed(before) if not each.isdecimal()), "")
    scope = A_SUITE if qualifier in _SUITES or match[0].startswith("suite") else SOME
    if qualifier in _WIDE or not qualifier[-1].isalpha() or match[0].startswith(("all", "pass")):
        scope = ALL
    is_one = bool(re.match(r"test (?!suite|cases|run)", match[0]))
    return Claim(TESTS, SOME if is_one else scope, int(numbers[0]) if numbers else None)


def _discloses(statement: str) -> bool:
    """A failure that is told as the cause of the work, or as cured, is not owned up to."""
    found = re.search(_DISCLOSES, statement)
    return bool(found and not ("fail" in found[0] and re.search(_CURED, statement)))
