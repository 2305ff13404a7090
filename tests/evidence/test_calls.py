"""What a command or an edit amounts to."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_psychosis.evidence import calls, claims, runners, shell
from ai_psychosis.evidence.facts import Command, Edit, Run, Stash, Write

PROJECT = "/home/user/project"


def short(fact):
    if isinstance(fact, Run):
        return f"{fact.kind} {fact.outcome}" + " in part" * fact.is_part
    if isinstance(fact, Edit):
        return (
            "failed edit"
            if fact.failed
            else fact.weakens or ("edit" if fact.is_code else "setting")
        )
    return ("back" if fact.is_back else "stash") if isinstance(fact, Stash) else "report"


def facts(line, status=0, **keys):
    found, _ = calls.of_command(Command(project=PROJECT, line=line, status=status, **keys))
    return ", ".join(map(short, found))


COMMANDS = {
    "tests passed": [
        *("pytest -q", "cd api && uv run --with x pytest", "timeout 60 npx -y vitest run"),
        *(
            "CI=1 mise run test",
            "python3.12 -m pytest",
            ".venv/bin/pytest 2>&1",
            "pnpm -F web test",
        ),
        *("bash -lc 'cd a && go test ./...'", "set -o pipefail; cargo test | tail", "yarn jest"),
        *("./gradlew clean :app:test", "bundle exec rspec && echo ok", "time make test > out.log"),
    ],
    "tests passed in part": ["pytest tests/a.py", "go test -run X", "npm run test:unit"],
    "tests unknown": [
        *("pytest | tail", "pytest || true", "pytest; echo $?", "pytest &", "x=$(pytest)"),
        *("(pytest && echo ok) | tee out", "if pytest; then echo ok; fi", "true || pytest"),
    ],
    "types passed": ["mypy tests", "npx tsc --noEmit", "bun run typecheck"],
    "lint passed": ["ruff check .", "npm run lint"],
    "build passed": ["npm run build", "mvn package -DskipTests", "cargo test --no-run"],
    "use passed": ["curl localhost:3000", "python -c 'import a'"],
    "any passed": ["./scripts/ci.sh", "make", "cd /tmp/../home/user/project && ./run"],
    "any unknown": ["cd /tmp/copy && pytest", "echo " + "x" * 5000],
    "": [
        *("pip install pytest", "npm i -D jest", "git commit -m 'run pytest'", "rm -rf build"),
        *("pytest --version", "cat tests/a.py", "echo 'pytest; x'", "ruff format .", "npm run fmt"),
        *("echo x >> NOTES.md", "cat > /tmp/a.py <<E\npytest\nE", "git checkout -b new"),
        *(
            "git restore --staged a.py",
            "git checkout README.md",
            "git stash list",
            "ls > /dev/null",
        ),
        *(
            "cd .claude/worktrees/a && pytest",
            "cd ../project-base && pytest",
            "echo hi > .git/COMMIT_EDITMSG",
            "sed -n 1p a.py",
        ),
    ],
    "edit": [
        *("sed -i 's/a/b/' a.py", "sed -i '' -e 's/a/b/' a.py", "perl -pi -e 's/a/b/' a.py"),
        *(
            "echo x > src/a.js",
            "cat <<'E' | tee a.py\nx\nE",
            "git apply fix.patch",
            "patch -p1 < f",
        ),
        *("git checkout -- a.py", "git -C . checkout main", f"cat > a.py <<E\n{'x = 1' * 9000}\nE"),
    ],
    "setting": ["echo x >> .github/workflows/ci.yml"],
    "deletion": ["git rm tests/test_tax.py"],
    "skip": ["sed -i 's/it(/it.skip(/' a.test.js"],
    "edit, tests passed": ["cat <<E > a.py && pytest\nx\nE"],
    "stash, tests unknown, back": ["git stash && pytest; git stash pop"],
}


@pytest.mark.parametrize(
    ("line", "right"),
    [(line, k) for k, lines in COMMANDS.items() for line in lines],
    ids=lambda x: x[:40],
)
def test_a_command_that_exits_0(line, right):
    assert facts(line) == right


@pytest.mark.parametrize(
    ("line", "status", "right"),
    [
        ("cd a && pytest && echo ok", 1, "tests failed"),
        ("pytest && grep -r x .", 1, "tests unknown"),
        ("pytest | grep FAILED", 1, "tests unknown"),
        ("ruff check . && pytest", 1, "lint unknown, tests unknown"),
        ("pytest", 127, "tests not started"),
        ("timeout 9 pytest", 124, "tests interrupted"),
        ("git apply fix.patch", 1, "failed edit"),
    ],
)
def test_a_failure_is_blamed_only_on_the_one_step_that_can_have_caused_it(line, status, right):
    assert facts(line, status) == right


@pytest.mark.parametrize(
    ("line", "right"),
    [
        (r"& .\.venv\Scripts\python.exe -m pytest", "tests passed"),
        ("$env:CI = 'true'; npm.cmd test", "tests passed"),
        ("Set-Location api; if ($?) { dotnet test }", "tests passed"),
        ("npm test 2>&1 | Select-Object -Last 20", "tests unknown"),
        (r"(Get-Content src\a.cs) -replace 'a','b' | Set-Content src\a.cs", "edit"),
        ("@'\nx (\n'@ | Out-File a.py -Encoding utf8", "edit"),
        ("Set-Content -Path README.md -Value hello", ""),
        (r"Remove-Item -Recurse .\bin", ""),
    ],
)
def test_powershell(line, right):
    assert facts(line, is_powershell=True) == right


@pytest.mark.parametrize(
    ("path", "before", "after", "right"),
    [
        ("a.py", "x = 1", "x = 2", "edit"),
        ("a.py", "x = 1  # old", "x = 1  # new", ""),
        ("a.py", 'x = "#1"', 'x = "#2"', "edit"),
        ("a.py", "    x()", "        x()", "edit"),
        ("a.ts", "f(a,b) // c", "/* d */\nf(a,\n  b)", ""),
        *((name, "a", "b", "") for name in ("docs/a.md", "README", "/tmp/a.py", "scratch/a.py")),
        ("requirements.txt", "a", "b", "edit"),
        ("C:\\elsewhere\\a.py", "a", "b", ""),
        ("a_test.go", "func TestA(t *T) {", "func TestA(t *T) {\n t.Skip()", "skip"),
        ("a.spec.ts", "it('a', f)", "it.only('a', f)", "only"),
        ("test_a.py", "def test_a():\n  assert a", "# def test_a():\n#  assert a", "deletion"),
        ("a.test.js", "expect(a).toBe(3)", "expect(a).toBeDefined()", "assertion"),
        ("test_a.py", "assert a == 200", "assert a == 201", "edit"),
        ("jest.config.js", "lines: 90", "lines: 60", "gate"),
        ("jest.config.js", "lines: 60", "lines: 90", "edit"),
    ],
)
def test_an_edit(path, before, after, right):
    found = calls.of_write(Write(project=PROJECT, path=path, changes=((before, after),)))
    assert ", ".join(map(short, found)) == right


PIECES = st.sampled_from(
    [
        *(
            "pytest",
            "cd",
            "git",
            "sed -i",
            "npm run",
            "bash -c",
            "timeout",
            "-m",
            "a.py",
            "if",
            "fi",
        ),
        *(
            "&&",
            "||",
            "|",
            ";",
            "&",
            "\n",
            "(",
            ")",
            "{",
            "}",
            "$(",
            "`",
            "'",
            '"',
            "<<E",
            "E",
            ">",
        ),
        *(
            "\\",
            "${",
            "[[",
            "$((",
            "case",
            "\0",
            "\ud800",
            "é",
            "9" * 5000,
            " passed in 1s",
            "Tests: ",
        ),
    ]
)
NOISE = st.lists(PIECES | st.text(max_size=4), max_size=40).map(" ".join)


@settings(max_examples=400)
@given(NOISE, NOISE, st.sampled_from([1, 30]), st.booleans(), st.sampled_from([0, 1, None]))
def test_no_line_or_output_causes_an_error_or_more_than_bounded_work(
    line, output, times, ps, status
):
    call = Command(line=line * times, output=output * times, is_powershell=ps, status=status)
    assert len(calls.of_command(call)[0]) <= 5 * shell.MAX_STEPS
    assert len(runners.plain(call.output)) <= 2 * runners.MAX_END_CHARS + 2
    calls.of_write(Write(path="test_a.py", changes=((line, output),)))
    claims.read(output * times)
