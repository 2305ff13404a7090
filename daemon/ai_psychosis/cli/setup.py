"""The commands that put the plugin into Claude Code, check it, set it and take it out."""

import shutil
from typing import Annotated

import typer

from ..base.text import shown
from ..config import written
from ..host import client_settings, folders
from ..host import install as installation
from ..store import purge as purging
from . import model
from .common import CommandError, DataDir, config_here, store_in, warn
from .daemon import halt


def install(data_dir: DataDir = None) -> None:
    """Register the plugin with Claude Code, to run on this Python. Also upgrades it."""
    store = store_in(data_dir or folders.installed_data_dir())
    installation.register(store)
    halt(store)  # it would go on running the code from before
    model.install_if_wanted(store.folder)
    print("Interaction Awareness is installed. It is on from your next Claude Code session.")
    print("`ai-psychosisd doctor` checks it; `ai-psychosisd import` counts your past sessions.")


def uninstall(
    purge: Annotated[bool, typer.Option("--purge", help="Delete the history too.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Remove the plugin from Claude Code. Keeps your history unless told otherwise."""
    store = store_in(data_dir)
    was_installed = installation.unregister(store)
    halt(store)
    print("Interaction Awareness is removed." if was_installed else "The plugin was not installed.")
    has_data = purging.holds_history(store)
    if has_data and purge:
        purging.everything(store)
        print("Its history is deleted.")
    elif has_data:
        print(f"Your history is kept in {store.folder}.")
    for path in client_settings.status_lines(folders.working_dir()):
        print(f"The statusLine in {shown(str(path))} still runs ai-psychosisd. Remove it there.")
    from . import fetching

    for kept in fetching.remove()[1]:
        print(f"{shown(str(kept))} is read-only, so it stays.")
    installation.remove_copies(store)
    # Only the plugin's own folder goes whole: one given by hand may hold other things.
    if purge and store.folder == folders.installed_data_dir():
        shutil.rmtree(store.folder, ignore_errors=True)


def doctor(data_dir: DataDir = None) -> None:
    """Check the installation, and show what you have set. Exits 1 if something needs mending."""
    from .doctor import examine

    config = config_here()
    verdicts = list(examine(store_in(data_dir), config, folders.working_dir()))
    for verdict in sorted(verdicts, key=lambda each: not each.remedy):
        mark = "FIX" if verdict.remedy else "ok "
        print(f"{mark} {verdict.subject}: {verdict.fact} {verdict.remedy}".rstrip())
    changed = written.changed(config)
    which = "that differ from the defaults" if changed else "are all at their defaults"
    print(f"\nSettings {which} (`ai-psychosisd config` lists all){':' if changed else '.'}")
    for key, value in changed.items():
        source = written.source_of(key, config)
        origin = "until the file is mended" if source is None else config.sources[source].path
        print(f"  {key}: {shown(value)}  ({shown(origin)})")
    raise typer.Exit(1 if any(verdict.remedy for verdict in verdicts) else 0)


def config(
    key: Annotated[
        str | None, typer.Argument(help="Such as pace, or thresholds.burst.ambient.")
    ] = None,
    value: Annotated[
        list[str] | None, typer.Argument(help="Leave it out to see the value.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Show the settings in force, or change one in your own file.

    Example: ai-psychosisd config pace off
    """
    from ..config.editor import RefusedError
    from ..service import settings

    in_force = config_here()
    try:
        if key and value:
            print(settings.change(in_force, key, " ".join(value)))
        else:
            warn(in_force.problems)
            print(
                settings.value_of(in_force, key) if key else settings.listing(in_force, whole=True)
            )
    except RefusedError as error:
        raise CommandError(f"{error} Nothing was changed.") from None
