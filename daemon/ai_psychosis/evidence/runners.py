"""The table of tools that check code: how each is called, and how its output says how it went."""

import re

from msgspec import Struct

from .facts import BUILD, FAILED, LINT, NONE_RAN, PASSED, TESTS, TYPES, UNKNOWN, Run

MAX_END_CHARS = 16_000  # of a longer output, this much of each end is read


class Runner(Struct, frozen=True):
    """The patterns are for `re`, with ^ and $ at each line. "" matches nothing.

    None may end by taking a line end: the next match may have to begin with it.
    """

    name: str
    kind: str
    commands: tuple[str, ...]  # the words that a call begins with, once its wrappers are off
    signs: tuple[str, ...] = ()  # output with none of these is not searched, which saves the time
    summary: str = ""  # a line with counts. Without failures in it, it means success
    passes: str = r"(\d{1,7}) pass"  # these three are looked for in the summary
    failures: str = r"(\d{1,7}) (?:fail|error)"
    total: str = ""  # where the passes are not printed
    red: str = ""  # failure without a count
    empty: str = ""  # no test ran
    adds_up: bool = False  # each part of the project prints a summary of its own


_TABLE = (
    Runner(
        "pytest",
        TESTS,
        ("pytest", "py.test"),
        (" passed", " failed", " error", "no tests ran", " deselected", "FAILED "),
        summary=r"^=* ?(?:\d{1,7} [a-z]{4,10}(?:, )?){1,8} in [\d.]{1,9} ?s.{0,200}",
        red=r"^FAILED \S{1,300}\.py::",
        empty=r"^=* ?no tests ran\b",
    ),
    Runner(
        "unittest",
        TESTS,
        ("unittest", "manage.py test"),
        ("Ran ",),
        summary=r"^Ran \d{1,7} tests? in [\d.]{1,9}s\s{1,4}(?:OK|FAILED|NO TESTS).{0,100}",
        total=r"Ran (\d+)",
        failures=r"[(,] ?(?:failures|errors)=(\d+)",
    ),
    Runner(
        "jest",
        TESTS,
        ("jest", "react-scripts test"),
        ("Tests: ", "No tests found"),
        summary=r"^Tests: {1,9}\d.{0,100} total",
        red=r"^Test Suites: {1,9}\d{1,7} failed",
        empty=r"^No tests found",
    ),
    Runner(
        "vitest",
        TESTS,
        ("vitest",),
        (" Tests  ", "Test Files  ", "No test files found"),
        summary=r"^ {0,8}Tests  \d.{0,100}\(\d{1,7}\)",
        red=r"^ {0,8}Test Files  \d{1,7} failed",
        empty=r"^No test files found",
    ),
    Runner(
        "mocha",
        TESTS,
        ("mocha",),
        (" passing (", " failing"),
        summary=r"^ {0,4}\d{1,7} passing \(\w{1,9}\)(?:\s{1,6}\d{1,7} (?:pending|failing)){0,2}",
        red=r"^  [1-9]\d{0,6} failing$",
    ),
    Runner(
        "node",
        TESTS,
        ("node --test", "tsx --test"),
        ("# pass ", "ℹ pass "),
        summary=r"^[#ℹ] pass \d{1,7}\s{1,2}[#ℹ] fail \d{1,7}",
        passes=r"pass (\d+)",
        failures=r"fail (\d+)",
    ),
    Runner(
        "bun",
        TESTS,
        ("bun test",),
        (" pass\n", " fail\n", "matched 0 tests", "did not match any test"),
        summary=r"(?:^ {0,4}\d{1,7} (?:pass|skip|todo|filtered out)\n){0,4}^ {0,4}\d{1,7} fail$",
        empty=r"matched 0 tests|did not match any test files",
    ),
    Runner(
        "playwright",
        TESTS,
        ("playwright test",),
        (" passed (", " failed\n", "No tests found"),
        summary=r"(?:^  \d+ failed\n(?:^  .{0,300}\n){0,20}?)?^  \d{1,7} passed \([\d.]+\w+\)",
        passes=r"(?m)^  (\d+) passed",
        failures=r"(?m)^  (\d+) failed",
        red=r"^  [1-9]\d{0,6} failed$",
        empty=r"^Error: No tests found",
    ),
    Runner(
        "go test",
        TESTS,
        ("go test", "gotestsum"),
        ("ok  \t", "FAIL", "PASS", "[no test files]"),
        summary=r"^ok  \t\S{1,300}\t(?!.{0,60}no tests to run)|^--- (?:FAIL|PASS): ",
        failures=r"--- FAIL()",
        red=r"^FAIL\t",
        empty=r"\[no test(?:s to run| files)\]",
        adds_up=True,
    ),
    Runner(
        "cargo test",
        TESTS,
        ("cargo test", "cargo nextest"),
        ("test result: ", " tests run: "),
        summary=r"^test result: .{0,100}|^ {0,9}Summary \[.{0,20}\] \d{1,7} tests run: .{0,80}",
        adds_up=True,
    ),
    Runner(
        "maven",
        TESTS,
        ("mvn test", "mvn verify", "mvn package", "mvn install"),
        ("Tests run: ", "No tests ", "BUILD FAILURE"),
        summary=r"^(?:\[\w{4,7}\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+ ?$",
        total=r"run: (\d+)",
        failures=r"(?:Failures|Errors): (\d+)",
        red=r"^\[INFO\] BUILD FAILURE",
        empty=r"No tests (?:to run|were executed|matching)",
        adds_up=True,
    ),
    Runner(
        "gradle",
        TESTS,
        ("gradle test", "gradle check", "gradle build"),
        ("BUILD SUCCESSFUL", "BUILD FAILED", " completed, "),
        summary=r"^\d{1,7} tests? completed, \d{1,7} failed|^BUILD SUCCESSFUL in",
        total=r"(\d+) tests? completed",
        red=r"^BUILD FAILED in",
        empty=r"No tests found for given",
    ),
    Runner(
        "dotnet test",
        TESTS,
        ("dotnet test",),
        ("Failed: ", "failed: ", "No test "),
        summary=r"^ {0,2}(?:Passed|Failed)! {1,3}- Failed: .{0,100}|^Test summary: total: .{0,80}",
        passes=r"(?:Passed|succeeded): +(\d+)",
        failures=r"[Ff]ailed: +(\d+)",
        empty=r"No test (?:matches the given|is available)",
        adds_up=True,
    ),
    Runner(
        "rspec",
        TESTS,
        ("rspec",),
        (" example",),
        summary=r"^\d{1,7} examples?, \d{1,7} failures?.{0,80}",
        total=r"(\d+) example",
    ),
    Runner(
        "phpunit",
        TESTS,
        ("phpunit", "pest", "artisan test"),
        ("OK (", "Assertions: ", "No tests executed"),
        summary=r"^OK \(\d{1,7} tests?, .{0,40}|^Tests: \d{1,7}, Assertions: .{0,100}",
        total=r"(?:OK \(|Tests: )(\d+)",
        failures=r"(?:Failures|Errors): (\d+)",
        empty=r"^No tests executed",
    ),
    Runner(
        "ctest",
        TESTS,
        ("ctest",),
        ("% tests passed", "No tests were found"),
        summary=r"^\d{1,3}% tests passed, \d{1,7} tests? failed out of \d{1,7}",
        total=r"out of (\d+)",
        failures=r"(\d+) tests? failed",
        empty=r"^No tests were found",
    ),
    Runner("tsc", TYPES, ("tsc", "vue-tsc", "tsgo"), ("error TS",), red=r"\berror TS\d{4,5}:"),
    Runner(
        "mypy",
        TYPES,
        ("mypy",),
        (" source file",),
        summary=r"^Success: no issues found in|^Found \d{1,7} errors? in \d{1,7} files? \(",
    ),
    Runner(
        "pyright",
        TYPES,
        ("pyright", "basedpyright"),
        (" information", " note"),
        summary=r"^\d{1,7} errors?, \d{1,7} warnings?, \d{1,7} (?:information|note)",
    ),
    Runner(
        "ruff",
        LINT,
        ("ruff check",),
        ("All checks passed!", "Found "),
        summary=r"^All checks passed!|^Found \d{1,7} errors?(?: \(\d+ fixed, \d+ remaining\))?\.$",
        failures=r"(\d+) (?:errors?\.|remaining)",
    ),
    Runner(
        "eslint",
        LINT,
        ("eslint", "next lint"),
        (" problem",),
        summary=r"^✖ \d{1,7} problems? \(\d{1,7} errors?,",
    ),
    Runner(
        "biome",
        LINT,
        ("biome check", "biome lint", "biome ci"),
        ("Checked ",),
        summary=r"^Checked \d{1,7} files? in .{0,60}(?:\nFound \d{1,7} errors?\.)?",
    ),
    Runner(
        "golangci-lint",
        LINT,
        ("golangci-lint",),
        (" issues",),
        summary=r"^\d{1,7} issues[.:]$",
        failures=r"(\d+) issues",
    ),
    Runner("go vet", LINT, ("go vet", "staticcheck")),
    Runner("clippy", LINT, ("cargo clippy",)),
    Runner(
        "cargo build",
        BUILD,
        ("cargo build", "cargo check"),
        ("could not compile",),
        red=r"^error: could not compile",
    ),
    Runner("go build", BUILD, ("go build",)),
    Runner(
        "vite",
        BUILD,
        ("vite build",),
        ("built in ", "rror during build"),
        summary=r"^✓ built in ",
        red=r"^error during build",
    ),
    Runner(
        "next",
        BUILD,
        ("next build",),
        ("Failed to compile",),
        red=r"^Failed to compile",
    ),
    # These are judged by their exit status alone.
    Runner("test", TESTS, ("tox", "nox", "deno test", "swift test", "mix test", "flutter test")),
    Runner("type check", TYPES, ("ty check", "flow", "pyre", "svelte-check", "phpstan")),
    Runner("lint", LINT, ("flake8", "pylint", "rubocop", "shellcheck", "oxlint", "stylelint")),
    Runner("syntax check", TYPES, ("node -c", "node --check", "py_compile", "bash -n", "php -l")),
    Runner(
        "build",
        BUILD,
        (
            *("mvn compile", "gradle assemble", "dotnet build", "swift build", "docker build"),
            *("cmake --build", "ninja", "gcc", "g++", "clang", "javac", "rustc", "webpack"),
        ),
    ),
)
RUNNERS = {runner.name: runner for runner in _TABLE}
BY_COMMAND = {tuple(words.split()): runner for runner in _TABLE for words in runner.commands}


def plain(output: str) -> str:
    """Its two ends, without colours or carriage returns."""
    if len(output) > 2 * MAX_END_CHARS:
        output = f"{output[:MAX_END_CHARS]}\n{output[-MAX_END_CHARS:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;]{0,20}[A-Za-z]", "", output)
    return output.replace("\r", "") + "\n"


def read_any(output: str, is_whole: bool = True) -> list[Run]:
    """The runs that `plain` output shows, whichever tools printed it."""
    return [run for runner in _TABLE if (run := read(runner, output, is_whole))]


def read(runner: Runner, output: str, is_whole: bool = True) -> Run | None:
    """None if it shows nothing of this runner. Output that went through a pipe is not whole."""
    if not any(sign in output for sign in runner.signs):
        return None
    counts = [_counts(runner, line) for line in _all(runner.summary, output)]
    if not runner.adds_up and counts and not counts[-1][1] and any(n for _, n in counts):
        return Run(
            runner.kind, runner.name, UNKNOWN
        )  # a second try, or another part of the project
    known = [passes for passes, _ in counts if passes is not None]
    passed, failed = sum(known) if known else None, sum(failures for _, failures in counts)
    # What was cut off may have held more of its summaries.
    is_all = is_whole or not runner.adds_up
    if failed:
        return Run(runner.kind, runner.name, FAILED, passed, failed)
    if passed == 0 or (not counts and _all(runner.empty, output)):
        return Run(runner.kind, runner.name, NONE_RAN if is_all else UNKNOWN)
    if _all(runner.red, output):
        return Run(runner.kind, runner.name, FAILED, passed)
    return Run(runner.kind, runner.name, PASSED, passed if is_whole else None) if counts else None


def _all(pattern: str, text: str) -> list[str]:
    if pattern.startswith("^"):  # `re` tries ^ at every character, but skips to a literal
        pattern, text = f"\n{pattern[1:]}", f"\n{text}"
    return re.findall(pattern, text, re.M) if pattern else []


def _counts(runner: Runner, summary: str) -> tuple[int | None, int]:
    """Passes and failures. A pattern that captures no number counts each of its matches."""
    failed = sum(int(number or 1) for number in _all(runner.failures, summary))
    if total := _all(runner.total, summary):
        return max(0, int(total[0]) - failed), failed
    passes = _all(runner.passes, summary)
    is_all_skipped = runner.kind == TESTS and re.search(r"\d (?:skipped|deselected)", summary)
    return sum(map(int, passes)) if passes or is_all_skipped else None, failed
