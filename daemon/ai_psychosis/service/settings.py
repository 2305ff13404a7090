"""What `interaction-settings` and `ai-psychosisd config` say and do."""

import os

from ..base.text import printable, shown
from ..config import Config, Loader, editor, frontmatter, written
from ..config.editor import RefusedError

ORIGINS = {None: "", 0: "  (yours)", 1: "  (this project)"}


def listing(config: Config, *, whole: bool) -> str:
    """Unless it is `whole`, the many numbers that are at their defaults are left out."""
    values = written.in_force(config)
    sources = {key: written.source_of(key, config) for key in values}
    return "\n".join(
        f"{key}: {printable(value, 400)}{ORIGINS[sources[key]]}"
        for key, value in values.items()
        if whole or "." not in key or sources[key] is not None
    )


def value_of(config: Config, key: str) -> str:
    """One value, or all those under a key such as `thresholds.burst`. Raises RefusedError."""
    values, key = written.in_force(config), ".".join(map(frontmatter.folded, key.split(".")))
    if key in values:
        return printable(values[key], 400)
    if not (below := [f"{k}: {v}" for k, v in values.items() if k.startswith(f"{key}.")]):
        raise RefusedError(f'"{printable(key, 40)}" is not a known key.')
    return "\n".join(below)


def change(config: Config, key: str, value: str) -> str:
    """Set it in the person's own file, and confirm. Raises RefusedError."""
    own, *project = (each.path for each in config.sources)
    try:
        changes = editor.change(own, key, value)
    except OSError as error:
        raise RefusedError(f"{shown(own)} cannot be written ({error.strerror}).") from None
    project_dir = os.path.dirname(os.path.dirname(project[0])) if project else ""
    after = Loader().load(os.path.dirname(own), project_dir)
    said = [f"{k} is now {printable(written.as_yaml(k, v), 400)}." for k, v in changes.items()]
    in_force = written.in_force(after)
    said += [
        f"In this project, its own file makes it {in_force[key]}."
        for key, each in changes.items()
        if in_force[key] != written.as_yaml(key, each)
    ]
    return " ".join(said + [each for each in after.problems if each not in config.problems])
