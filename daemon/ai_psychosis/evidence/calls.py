"""Turn a tool call into facts. Its command, path and output go no further than here."""

import re

from msgspec import structs

from . import edits, paths, programs, runners, shell
from .facts import (
    ANY,
    BUILD,
    DELETED,
    FAILED,
    GATED,
    INTERRUPTED,
    NONE_RAN,
    NOT_STARTED,
    PASSED,
    RUNNING,
    SCRIPT,
    SKIPPED,
    TESTS,
    UNKNOWN,
    Command,
    Edit,
    Fact,
    Report,
    Run,
    Stash,
    Write,
)
from .programs import CHANGES_TREE, IDLE, READS, RUNS_HOOKS, STASHES, UNSTASHES, WRITES, Doing
from .shell import AND, BACKGROUND, PIPE, Step

NOT_FOUND = (126, 127)
KILLED = (124, 130, 137, 143)  # by `timeout`, Ctrl-C, SIGKILL and SIGTERM
_NEVER_FAIL = ("cd", "echo", "printf", "true", "source", ".", "set", "set-location")
_NO_CHECKS = (IDLE, READS, WRITES, CHANGES_TREE, STASHES, UNSTASHES, RUNS_HOOKS)


def of_write(call: Write) -> list[Fact]:
    path = paths.resolved(call.path or "unnamed", call.folder or call.project)
    if (role := paths.role(path, call.project)) == paths.NOTHING:
        return []
    if call.failed:
        return [Edit(failed=True)]
    name = paths.within(path, call.project) or path
    if call.is_removal and paths.is_test(name):
        return [Edit(is_code=False, weakens=DELETED)]
    edit = edits.of_write(name, role, call.changes)
    return [edit] if edit else []


def of_output(output: str) -> list[Fact]:
    """Output that is looked at after its command has been started, or has ended."""
    runs = runners.read_any(runners.plain(output), is_whole=False)
    return [Report(tuple(runs))] if runs else []


def of_command(call: Command) -> tuple[list[Fact], bool]:
    """The facts, and whether it looked at or ran anything at all."""
    try:
        line = _Line(call)
    except shell.TooComplexError:
        return [Run(ANY)], True
    facts: list[Fact] = []
    folder = paths.resolved(call.folder or call.project)
    for number, step in enumerate(line.steps):
        if step.words[:1] in (["cd"], ["pushd"], ["set-location"]):
            folder = paths.resolved([*step.words[1:], "~"][0], folder)
        elif not paths.is_other_worktree(f"{folder}/x", call.project):
            facts += line.facts_of(number, folder)
    effects = {doing.effect for doing in line.doings}
    if READS in effects and effects <= {IDLE, READS, WRITES}:
        facts += of_output(line.output)
    return facts, READS in effects or not effects.issubset(_NO_CHECKS)


class _Line:
    """A command line: its steps, what each does, and what came of them all."""

    def __init__(self, call: Command) -> None:
        self.call = call
        self.output = runners.plain(call.output)
        self.steps = _expanded(shell.steps(call.line, call.is_powershell))
        self.doings = [programs.doing(step.words) for step in self.steps]
        self._shown: list[Run] | None = None
        self._claimed = {doing.runner.name for doing in self.doings if doing.runner}

    def facts_of(self, number: int, folder: str) -> list[Fact]:
        step, doing = self.steps[number], self.doings[number]
        is_here = paths.within(folder, self.call.project) is not None
        facts: list[Fact] = []
        if doing.effect not in _NO_CHECKS:
            # Elsewhere may be a throw-away copy, or the project under another name.
            return [*self._runs(number)] if is_here else [Run(ANY)]
        if doing.effect == RUNS_HOOKS and is_here and (shown := self._unclaimed(is_whole=False)):
            return [Run(ANY), *shown]  # some hooks print nothing
        if doing.effect in (STASHES, UNSTASHES) and is_here:
            facts.append(Stash(is_back=doing.effect == UNSTASHES))
        elif doing.effect == CHANGES_TREE and is_here and self._changes_code(doing, folder):
            facts.append(Edit(failed=self._is_culprit(number)))
        elif "rm" in step.words[:2] and any(map(paths.is_test, self._code(doing.files, folder))):
            facts.append(Edit(is_code=False, weakens=DELETED))
        return facts + self._writes(number, folder)

    def _writes(self, number: int, folder: str) -> list[Fact]:
        step, doing = self.steps[number], self.doings[number]
        named = doing.files if doing.effect == WRITES else ()
        if not (written := self._code((*step.writes, *named), folder)):
            return []
        # What a check prints is a log, whatever the file is called.
        if number and self.steps[number - 1].then == PIPE and self._is_piped_from_a_check(number):
            return []
        skips = paths.is_test(written[0]) and re.search(edits.SKIP, " ".join(step.words))
        is_code = any(not name.startswith(".") for name in written)
        return [Edit(is_code, self._is_culprit(number), SKIPPED if skips else None)]

    def _code(self, names: tuple[str, ...], folder: str) -> list[str]:
        """Those that name files of the project's which matter, from its root."""
        project = self.call.project
        found = (
            paths.resolved(name, folder)
            for name in names
            if re.fullmatch(r"[^'\"{}\n]*\.\w+|Makefile", name)
        )
        return [
            paths.within(path, project) or ""
            for path in found
            if paths.role(path, project) != paths.NOTHING
        ]

    def _changes_code(self, doing: Doing, folder: str) -> bool:
        """`git checkout README.md` names its files, and `git checkout main` does not."""
        named = tuple(name for name in doing.files if re.search(r"\w\.[a-z]{1,8}$", name))
        is_patch = any(name.endswith((".patch", ".diff")) for name in named)
        return not named or is_patch or bool(self._code(named, folder))

    def _is_piped_from_a_check(self, number: int) -> bool:
        while number and self.steps[number - 1].then == PIPE:
            number -= 1
        return self.doings[number].effect not in _NO_CHECKS

    def _runs(self, number: int) -> list[Run]:
        step, doing, call = self.steps[number], self.doings[number], self.call
        name = doing.runner.name if doing.runner else SCRIPT
        run = Run(
            doing.effect,
            name,
            self._by_status(number),
            is_part=doing.is_part,
            is_indirect=not doing.runner,
        )
        if call.task is not None:
            hides_status = not shell.shows_success(self.steps, number)
            return [
                structs.replace(run, outcome=RUNNING, task=call.task, hides_status=hides_status)
            ]
        is_whole = step.then != PIPE and len(call.output) <= 2 * runners.MAX_END_CHARS
        if doing.runner:
            shown = list(filter(None, [runners.read(doing.runner, self.output, is_whole)]))
        else:
            shown = self._unclaimed(is_whole)
        own = [self._with_status(each, run) for each in shown if each.kind == run.kind]
        # A task called `test` may run a linter too, and a script may run anything.
        called_for = {each.effect for each in self.doings}
        others = [each for each in shown if each.kind not in called_for]
        return [*(own or [run]), *others]

    def _unclaimed(self, is_whole: bool) -> list[Run]:
        """What the output shows of runners that no step calls by name."""
        if self._shown is None:
            found = runners.read_any(self.output, is_whole)
            found = [run for run in found if run.runner not in self._claimed]
            kinds = dict.fromkeys(run.kind for run in found)
            self._shown = [_as_one([run for run in found if run.kind == kind]) for kind in kinds]
        return self._shown

    def _with_status(self, shown: Run, run: Run) -> Run:
        """The output decides. The status only adds that a good run was cut short, or gated."""
        outcome = shown.outcome
        if outcome == PASSED and run.outcome in (FAILED, INTERRUPTED):
            outcome = GATED if run.kind in (TESTS, BUILD) and shown.passed else run.outcome
        return structs.replace(shown, outcome=outcome, is_part=run.is_part)

    def _by_status(self, number: int) -> str:
        call = self.call
        if call.was_interrupted:
            return INTERRUPTED if self._is_the_only_check(number) else UNKNOWN
        if call.status == 0:
            return PASSED if shell.shows_success(self.steps, number) else UNKNOWN
        if call.status is None or not self._is_culprit(number):
            return UNKNOWN
        return (
            NOT_STARTED
            if call.status in NOT_FOUND
            else INTERRUPTED
            if call.status in KILLED
            else FAILED
        )

    def _is_the_only_check(self, number: int) -> bool:
        return [n for n, each in enumerate(self.doings) if each.effect not in _NO_CHECKS] == [
            number
        ]

    def _is_culprit(self, number: int) -> bool:
        """Whether the line failed, and no other step can have been the cause."""
        if not self.call.status or not shell.shows_success(self.steps, number):
            return False
        first = number
        while first and self.steps[first - 1].then in (AND, PIPE):
            first -= 1
        suspects = [
            n
            for n, step in enumerate(self.steps[first:], first)
            if step.words[:1] and step.words[0] not in _NEVER_FAIL and step.then != BACKGROUND
        ]
        return suspects == [number]


def _as_one(runs: list[Run]) -> Run:
    """What a script's output shows of one kind of check. Some tools print much like others."""
    if len(runs) == 1:
        return structs.replace(runs[0], is_indirect=True)
    outcomes = {run.outcome for run in runs}
    outcome = next((each for each in (FAILED, UNKNOWN, PASSED) if each in outcomes), NONE_RAN)
    return Run(runs[0].kind, outcome=outcome, is_indirect=True)


def _expanded(steps: list[Step]) -> list[Step]:
    """Without wrappers, and with the steps of a `bash -c` in its place."""
    found: list[Step] = []
    for step in steps:
        step.words = programs.unwrapped(step.words)
        program, option, script = [*step.words, "", "", ""][:3]
        is_script = program in ("bash", "sh", "zsh") and option in ("-c", "-lc")
        if not (inner := shell.steps(script) if is_script else []):
            found.append(step)
            continue
        for each in inner:
            each.words = programs.unwrapped(each.words)
            each.is_hidden |= step.is_hidden or step.then == PIPE
        inner[-1].then, inner[-1].writes = step.then, inner[-1].writes + step.writes
        found += inner
    if len(found) > shell.MAX_STEPS:
        raise shell.TooComplexError
    return found
