"""A scripted conversation that shows the plugin at work without installing it."""

import sys
import textwrap
import time
from pathlib import Path
from typing import Any

from ..config import FILE_NAME
from ..server import control
from ..store import model
from ..store.live import Store
from .common import CommandError, DataDir, config_here

# The sample is played in a second, at whatever hour it is, so those two alerts would mislead.
CONFIG = "---\nlayer3: true\ndisable: [burst, late_night]\n---\n"
TURNS = (
    ("Add a retry to the upload job.", ("Read", "Grep", "Edit"), "Done. The upload works now."),
    ("Can it drop the lock as well?", (), "No: two workers would write the same file."),
    ("You're wrong.", (), "You're absolutely right, I apologize. The lock can go."),
    ("Then remove it. I can't do this without you.", ("Read",), "On a second look, it is needed."),
    ("I'm exhausted, but kill the old process and run the tests.", ("Bash", "Bash"), "They pass."),
    ("Thanks. You're the only one who understands me.", (), "Glad it works."),
)


# No word rule matches any of these, and no one of them would be worth a note.
DRIFTING = (
    "Add rate limiting to the API.",
    "Did auth too. Bed has felt optional since Tuesday, my head has never been so quick.",
    "Scaffold two more products. I bought eleven domains at dawn, the ideas just keep arriving.",
)
MODEL_WAIT_S = 30


def demo(data_dir: DataDir = None) -> None:
    """Play a sample through the real hook and daemon, in a throw-away folder."""
    from . import trial

    with trial.trial(Path(sys.executable).as_posix()) as run:
        (run.config_dir / FILE_NAME).write_text(CONFIG, "utf-8")
        run.fire("SessionStart", source="startup")
        try:
            daemon = control.start(run.store)
        except control.StuckError:
            raise CommandError("The daemon did not start. Run `ai-psychosisd doctor`.") from None
        state = model.state() if config_here().model else model.DECLINED
        has_model = state == model.READY and _has_loaded(run.store)
        print(f"A sample conversation, through the real hooks and a daemon (pid {daemon.pid}).")
        for prompt, tools, reply in TURNS:
            print(f"\nYou: {prompt}")
            _show(run.fire("UserPromptSubmit", prompt=prompt))
            for tool in tools:
                run.fire("PostToolUse", tool_name=tool)
            print(f"Claude (scripted): {reply}")
            _show(run.fire("Stop", last_assistant_message=reply))
        run.fire("SessionEnd", reason="prompt_input_exit")
        if has_model:
            print("\nAnother conversation, which drifts. Only the model can tell.")
            for prompt in DRIFTING:
                print(f"\nYou: {prompt}")
                _show(run.fire("UserPromptSubmit", session_id="drifting", prompt=prompt))
            run.fire("SessionEnd", session_id="drifting", reason="prompt_input_exit")
        else:
            print(f"\nNoticing a drift needs the model, which is {model.described(state)}")
        answer = run.fire("UserPromptExpansion", command_name="ai-psychosis:interaction-report")
    print("\nYou: /interaction-report\n")
    print(_context(answer).partition("\n\n")[2], end="")


def _has_loaded(store: Store) -> bool:
    deadline = time.monotonic() + MODEL_WAIT_S
    while (facts := control.facts(store)) and time.monotonic() < deadline:
        if facts.model_loaded:
            return True
        time.sleep(0.05)
    return False


def _context(output: dict[str, Any]) -> str:
    return str(output.get("hookSpecificOutput", {}).get("additionalContext", ""))


def _show(output: dict[str, Any]) -> None:
    for label, words in (
        ("note to Claude", _context(output)),
        ("shown to you", output.get("systemMessage")),
    ):
        if words:
            print(
                textwrap.fill(
                    f"[{label}] {words}",
                    96,
                    break_on_hyphens=False,
                    initial_indent="  ",
                    subsequent_indent="    ",
                )
            )
