"""The same work through each client's hook, in one run."""

from tests.support.codex import Thread, as_in_codex
from tests.support.sandbox import payload

from .hooks import EDIT, FLOORS, TEST_RUN, prompt
from .measure import floor, hook, interleaved, prose, row, sandbox

EARLIER_CALLS = 300  # a rollout of 9 MB


def side_by_side():
    line, output = TEST_RUN["tool_input"]["command"], TEST_RUN["tool_response"]["stdout"]
    listing = {"tool_input": {"command": "ls"}, "tool_response": {"stdout": "a.py"}}
    with sandbox() as box:
        box.prompt("hello")
        box.daemon()
        codex = as_in_codex(box)

        def in_codex(make):
            """Each has its own conversation, so that its rows are the rollout's last."""
            thread = Thread(box.project)
            for _ in range(EARLIER_CALLS):
                thread.run(line, output)
            codex.send(thread.prompt("hello"))
            return make(thread)

        pairs = {
            "short command": (TEST_RUN | listing, in_codex(lambda t: t.run("ls", "a.py"))),
            "edit": (EDIT, in_codex(lambda t: t.patch("a.py"))),
            "30 kB of test output": (TEST_RUN, in_codex(lambda t: t.run(line, output))),
            "500-character prompt": (prompt(500), in_codex(lambda t: t.prompt(prose(500)))),
            "reply": (
                payload("Stop", last_assistant_message=prose(500)),
                in_codex(lambda t: t.reply(prose(500))),
            ),
        }
        cases = {"floor": floor(box)}
        for name, (ours, theirs) in pairs.items():
            cases |= {("Claude Code", name): hook(box, ours), ("Codex", name): hook(codex, theirs)}
        times = interleaved(cases, 200)
        assert box.status()["fallbacks"] == 1
    base = times.pop("floor").median
    for (client, name), took in times.items():
        yield row(f"{client}, {name}", took, took.median / base, 1.5, FLOORS)
