"""Time whole processes, interleaved so that every case meets the same noise."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.sandbox import HOOK_COMMAND, Sandbox

SENTENCES = [
    "I think the upload job fails when the retry queue is empty, but I am not sure why.",
    "Can you look at worker.py and tell me whether the lock is released before the write?",
    "My colleague said that we should not use a global here, so move it into the class.",
    "It worked yesterday. Keep the old behaviour for users who have no token, and add a test.",
    "That is not what I asked for: the button should stay on the right of the header.",
    "We have been over this before, and I want to get it finished today if we can.",
]
CONFIG = "layer3: true\nbreak_minutes: 20\ndisable: [burst]"


class Times(list):
    """Milliseconds."""

    @property
    def median(self):
        return statistics.median(self)

    @property
    def p99(self):
        return statistics.quantiles(self, n=100, method="inclusive")[98]

    def __str__(self):
        return f"{self.median:.2f} ms (p99 {self.p99:.2f})"


def prose(length):
    words = " ".join(SENTENCES) + "\n"
    return (words * (length // len(words) + 1))[:length]


def timed(action):
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def interleaved(cases, rounds):
    """Each case is a function that returns its own time."""
    times, order, chance = {name: Times() for name in cases}, list(cases), random.Random(0)
    for _ in range(rounds):
        chance.shuffle(order)
        for name in order:
            times[name].append(cases[name]())
    return times


def shell(box, command, event=None):
    """Input comes from a file, so that the time is the hook's and not that of a writer."""
    handle, path = tempfile.mkstemp(dir=box.home)
    with open(handle, "w") as file:
        json.dump(event, file)

    def run():
        with open(path, "rb") as stdin:
            argv = ["/bin/sh", "-c", command]
            return timed(
                lambda: subprocess.run(
                    argv, stdin=stdin, stdout=subprocess.PIPE, env=box.env, check=True
                )
            )

    return run


def hook(box, event):
    return shell(box, HOOK_COMMAND, event)


def floor(box):
    return shell(box, f"exec {sys.executable} -I -S -c pass")


def whole_process(box, *arguments):
    """Milliseconds, and peak megabytes."""
    # A child's peak starts from its parent's size, so a small process stands in between.
    between = (
        "import os, sys, time; t = time.perf_counter(); "
        "pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
        "_, status, use = os.wait4(pid, 0); "
        "print(status, (time.perf_counter() - t) * 1000, use.ru_maxrss / 1024)"
    )
    argv = [sys.executable, "-I", "-S", "-c", between, sys.executable, *map(str, arguments)]
    status, *figures = subprocess.check_output(argv, env=box.env).splitlines()[-1].split()
    assert status == b"0"
    return tuple(map(float, figures))


@contextmanager
def sandbox():
    with tempfile.TemporaryDirectory(prefix="ai-psychosis-bench-") as home:
        box = Sandbox(Path(home))
        box.env["AI_PSYCHOSIS_RUNTIME_DIR"] = os.environ["AI_PSYCHOSIS_RUNTIME_DIR"]
        box.configure(CONFIG)
        try:
            yield box
        finally:
            box.close()


def row(case, measured, figure, limit, unit):
    verdict = "met" if figure <= limit else "MISSED"
    return case, measured, f"{figure:.2f}{unit}", f"<= {limit:g}: {verdict}"
