"""What one step of a command line does, by the name of its program."""

import re

from msgspec import Struct

from .facts import ANY, BUILD, LINT, TESTS, TYPES, USE
from .runners import BY_COMMAND, Runner

# What a step can do, beside the kinds of check.
IDLE = "idle"  # nothing that shows or changes anything, like `ls`, `rm` or installing
READS = "reads"
WRITES = "writes"  # the files in its arguments
CHANGES_TREE, STASHES, UNSTASHES = "changes tree", "stashes", "unstashes"
RUNS_HOOKS = "runs hooks"  # it checks nothing unless its output says so

# Each runs the rest of the line. Their own options are skipped.
_WRAPPERS = """
    time, env, sudo, nice, nohup, command, exec, timeout, gtimeout, stdbuf, xvfb-run, xargs,
    cross-env, dotenv, npx, bunx, pnpx, uvx, corepack, npm exec, pnpm exec, pnpm dlx, yarn dlx,
    yarn exec, bun x, uv run, poetry run, pipenv run, pdm run, hatch run, rye run, pixi run,
    conda run, pipx run, bundle exec, mise exec, mise x, coverage run, python -m, php
"""
_TAKES_A_VALUE = """
    --with --python --project --directory --package --extra --group --filter --prefix --cwd --dir
    --workspace -w -C -n -p -F -s -k -u -pl -f -j -c
"""
# Each runs a task of the project's, whose name says what it is.
_TASK_RUNNERS = "npm pnpm yarn bun make just task mise rake turbo nx composer deno poe invoke"
_TASKS = {
    TESTS: r"tests?|t|specs?|unit|e2e|integration|coverage",
    TYPES: r"type-?check|check[-:_]types|types|tsc|mypy",
    LINT: r"lint|eslint|clippy|vet",
    BUILD: r"build|compile",
    USE: r"dev|start|serve|preview",
    IDLE: r"fmt|format|prettier|clean|i|install|add|remove|uninstall|update|upgrade|init|ls|list"
    r"|view|info|outdated|audit|why|link|version|pack|create|trust|use",
}
_EFFECTS = {
    IDLE: """
        ls, ll, dir, pwd, cd, pushd, popd, echo, printf, true, false, :, exit, set, unset, source,
        ., date, sleep, wait, tree, mkdir, rmdir, rm, mv, cp, ln, touch, chmod, chown, clear, which,
        type, test, kill, pkill, killall, ps, lsof, du, df, tar, zip, unzip, git, gh,
        pip, pip3, uv, poetry, pipx, apt, apt-get, brew, gem, bundle, conda, venv, npm ci, go mod,
        go get, go install, cargo add, cargo install, cargo update, cargo clean, dotnet add,
        dotnet restore, playwright install,
        prettier, black, isort, gofmt, goimports, rustfmt, clang-format, ruff format, biome format,
        go fmt, cargo fmt, dotnet format,
        set-location, push-location, pop-location, remove-item, new-item, copy-item, move-item,
        write-host, write-output, get-childitem, start-sleep, out-null, out-string, test-path, if,
        else
    """,
    READS: """
        cat, head, tail, grep, egrep, rg, sed, awk, find, fd, wc, diff, less, sort, uniq, cut, tr,
        jq, yq, stat, file, nl, git diff, git log, git show, git blame, git grep, gh api, gh issue,
        get-content, select-string, select-object, where-object, foreach-object, findstr
    """,
    WRITES: "tee, set-content, add-content, out-file, tee-object",
    CHANGES_TREE: """
        patch, git apply, git am, git checkout, git switch, git restore, git revert, git merge,
        git rebase, git pull, git cherry-pick, git reset --hard
    """,
    STASHES: "git stash, git stash push, git stash save",
    UNSTASHES: "git stash pop, git stash apply",
    RUNS_HOOKS: "git commit, git push",
    USE: "curl, wget, http, open, xdg-open, psql, sqlite3, mysql, invoke-webrequest",
    ANY: "gh pr checks, gh pr view, gh run",
}
# With one of these, a program only describes or previews what it would do.
_DRY = frozenset(
    {"--version", "--collect-only", "--co", "--listTests", "--list", "--dry-run", "--check-only"}
)
_LEAVES_FILES = frozenset(
    {"-b", "-B", "-c", "--staged", "--check", "--abort", "list", "show", "drop"}
)
_SKIPS_TESTS = frozenset({"-DskipTests", "-Dmaven.test.skip=true", "-x", "--no-run"})
_NARROWS = r"-k|-t|-g|-m|-e|-R|-run|--(?:grep|filter|tests|lf|test-?name\S*|testName\S*)|-Dtest"
_SAME_PROGRAM = {
    "gradlew": "gradle",
    "mvnw": "mvn",
    "py": "python",
    "nodejs": "node",
    "gsed": "sed",
}
_INLINE_CODE = frozenset({"-c", "-e", "-p", "-"})


def _phrases(listed: str) -> list[tuple[str, ...]]:
    return [tuple(each.split()) for each in listed.split(",")]


_WRAPPING = frozenset(_phrases(_WRAPPERS))
_BY_WORDS = {words: effect for effect, listed in _EFFECTS.items() for words in _phrases(listed)}


class Doing(Struct, frozen=True):
    effect: str  # one of the names above, or a kind of check
    runner: Runner | None = None
    files: tuple[str, ...] = ()  # its arguments that are not options
    is_part: bool = False


def unwrapped(words: list[str]) -> list[str]:
    """From the program that does the work, which gets its bare name."""
    while words:
        words = [_bare(words[0]), *words[1:]]
        size = next((n for n in (2, 1) if tuple(words[:n]) in _WRAPPING), 0)
        if not size or not (rest := _past_options(words[size:])):
            break
        words = rest
    return words


def doing(words: list[str]) -> Doing:
    """Of `unwrapped` words. A program that is in no table may have checked anything."""
    if not words or not _DRY.isdisjoint(words):
        return Doing(IDLE)
    program, *arguments = words
    files = tuple(each for each in arguments if not each.startswith("-"))
    if program in ("sed", "perl") and any(re.match(r"-\w{0,3}i|--in-place", a) for a in arguments):
        return Doing(WRITES, files=tuple(filter(None, files))[1:])  # the first is its script
    if found := _runner(program, arguments):
        return found
    if program == "git":
        words = [program, *_past_options(arguments)]
    known = (_BY_WORDS.get(tuple(words[:size])) for size in (3, 2, 1))
    if effect := next(filter(None, known), None):
        is_harmless = effect in (CHANGES_TREE, STASHES) and not _LEAVES_FILES.isdisjoint(words[2:])
        return Doing(IDLE if is_harmless else effect, files=files)
    if program in _TASK_RUNNERS.split():
        return _task(
            [each for each in _past_options(arguments) if each not in ("run", "run-script")]
        )
    is_inline = program in ("python", "node", "ruby") and {*arguments[:1]} <= _INLINE_CODE
    return Doing(USE if is_inline else ANY)


def _runner(program: str, arguments: list[str]) -> Doing | None:
    """Maven and Gradle take several goals, so the word that names the check may come anywhere."""
    goals = [each.rpartition(":")[2] for each in arguments] if program in ("mvn", "gradle") else []
    for key in [(program, *arguments[:1]), *((program, goal) for goal in goals), (program,)]:
        if runner := BY_COMMAND.get(key):
            if program in ("mvn", "gradle", "cargo") and not _SKIPS_TESTS.isdisjoint(arguments):
                return Doing(BUILD)
            rest = [each for each in arguments if each not in (*key, *goals, "run")]
            rest = [each for each in rest if not each.startswith(":")]
            return Doing(runner.kind, runner, is_part=_is_part(rest))
    return None


def _task(words: list[str]) -> Doing:
    name, *rest = _past_options(words) or [""]
    for effect, pattern in _TASKS.items():
        if found := re.fullmatch(rf"(?:{pattern})([:_-].*)?", name.lower()):
            return Doing(effect, is_part=bool(found[1]) or _is_part(rest))
    return _runner(name, rest) or Doing(ANY)  # `yarn jest` runs the program


def _is_part(arguments: list[str]) -> bool:
    whole = (".", "./...", "tests", "tests/", "test", "test/", "src", "src/", "--", "discover")
    return any(
        re.fullmatch(_NARROWS, each.partition("=")[0])
        if each.startswith("-")
        else not each.isdigit()
        for each in arguments
        if each not in whole
    )


def _past_options(words: list[str]) -> list[str]:
    """Options, assignments and a number such as a time limit."""
    start = 0
    while start < len(words) and re.match(r"-(?!m$)|\w+=|[\d.]+[smh]?$", words[start]):
        start += 2 if words[start] in _TAKES_A_VALUE.split() else 1
    return words[start + (words[start : start + 1] == ["-m"]) :]


def _bare(program: str) -> str:
    name = re.sub(r"\.(?:exe|cmd|bat)$|(?<=.)@.*", "", program.rpartition("/")[2].lower())
    name = re.sub(r"^python[\d.]*$", "python", name)
    return _SAME_PROGRAM.get(name, name)
