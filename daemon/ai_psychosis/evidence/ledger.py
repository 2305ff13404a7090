"""What a session has shown so far: the last run of each check, and the edits since.

It is stored with the session, so it holds only counts and names from our own tables.
"""

from msgspec import Struct, structs

from .facts import (
    ANY,
    FAILED,
    GATED,
    PASSED,
    RUNNING,
    SCRIPT,
    TESTS,
    UNKNOWN,
    Delegated,
    Edit,
    Fact,
    Report,
    Run,
    Stash,
    TaskEnd,
)


class Entry(Struct, omit_defaults=True):
    """The last run of one kind by one runner."""

    run: Run
    number: int  # runs are numbered in order
    edits_since: int = 0  # to the code
    changes_since: int = 0  # to the code or to a tool's settings
    # Of all its runs since the last edit before this one:
    has_passed: bool = False
    passes: int | None = 0  # None if one of them printed no count
    still_failing: int = 0  # failures of the last whole run, less what has passed in parts since


class Ledger(Struct, omit_defaults=True):
    entries: list[Entry] = []
    runs: int = 0
    edits: int = 0
    changes: int = 0
    knows_start: bool = False  # False after a resume: things may have run that it never saw
    has_calls: bool = False
    sees_subagents: bool = False  # their calls reach it
    is_stashed: bool = False
    weakened: str | None = None  # how, since a red run, and no reply has said so
    # Since the last Stop:
    has_changed: bool = False
    has_failed_edit: bool = False

    def add(self, fact: Fact) -> None:
        if isinstance(fact, Edit):
            self._edit(fact)
        elif isinstance(fact, Stash):
            self.is_stashed = not fact.is_back
        elif isinstance(fact, Run) and not self.is_stashed:
            self._run(fact)
        elif isinstance(fact, Report):
            self._report(fact)
        elif isinstance(fact, TaskEnd):
            self._end_task(fact)
        elif isinstance(fact, Delegated) and not self.sees_subagents:
            self._run(Run(ANY))

    def of_kind(self, *kinds: str) -> list[Entry]:
        """The latest first."""
        return [entry for entry in reversed(self.entries) if entry.run.kind in kinds]

    @property
    def is_red(self) -> bool:
        return any(e.run.outcome in (FAILED, GATED) or e.still_failing for e in self.of_kind(TESTS))

    def keep_running(self, tasks: frozenset[int]) -> None:
        """Any other task has ended unseen."""
        for entry in self.entries:
            if entry.run.outcome == RUNNING and entry.run.task not in tasks:
                entry.run = structs.replace(entry.run, outcome=UNKNOWN)

    def _edit(self, edit: Edit) -> None:
        if edit.failed:
            self.has_failed_edit = True
            return
        if edit.weakens and self.is_red:
            self.weakened = edit.weakens
        elif edit.restores:
            self.weakened = None
        self.is_stashed, self.has_changed = False, True
        self.edits, self.changes = self.edits + edit.is_code, self.changes + 1
        for entry in self.entries:
            entry.edits_since += edit.is_code
            entry.changes_since += 1

    def _run(self, run: Run) -> None:
        replaced = [each for each in self.of_kind(run.kind) if _repeats(run, each.run)]
        before = replaced[0] if replaced else Entry(run, 0)
        self.runs += 1
        entry = Entry(run, self.runs, still_failing=before.still_failing)
        if not before.edits_since:
            entry.has_passed, entry.passes = before.has_passed, before.passes
        _note_outcome(entry, run)
        self.entries = [each for each in self.entries if each not in replaced] + [entry]

    def _report(self, report: Report) -> None:
        for run in report.runs:
            for entry in self.of_kind(run.kind)[:1]:
                is_open = entry.run.outcome in (RUNNING, UNKNOWN) or entry.run.task is not None
                if is_open and entry.run.runner in (run.runner, SCRIPT):
                    _note_outcome(entry, structs.replace(run, is_part=entry.run.is_part))

    def _end_task(self, end: TaskEnd) -> None:
        of_task = [entry for entry in self.entries if entry.run.task == end.task]
        for entry in of_task:
            outcome = UNKNOWN
            if not entry.run.hides_status and end.status is not None:
                outcome = PASSED if end.status == 0 else FAILED if len(of_task) == 1 else UNKNOWN
            _note_outcome(entry, structs.replace(entry.run, outcome=outcome))


def _repeats(run: Run, earlier: Run) -> bool:
    """A script does not say which runner it called, so it may have called any of its kind."""
    if SCRIPT in (run.runner, earlier.runner) or run.runner == earlier.runner:
        return True
    return run.is_indirect and earlier.is_indirect


def _note_outcome(entry: Entry, run: Run) -> None:
    entry.run = run
    is_green = run.outcome in (PASSED, GATED)
    entry.has_passed |= is_green
    if is_green or run.outcome == UNKNOWN:
        is_counted = entry.passes is not None and run.passed is not None
        entry.passes = (entry.passes or 0) + (run.passed or 0) if is_counted else None
        is_short = run.is_part and run.passed is not None
        entry.still_failing = max(0, entry.still_failing - (run.passed or 0)) if is_short else 0
    elif run.outcome == FAILED and not run.is_part:
        entry.still_failing = run.failed or 0
