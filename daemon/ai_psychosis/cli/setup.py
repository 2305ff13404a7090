"""The commands that put the plugin into a client, check it, set it and take it out."""

import shutil
from typing import Annotated

import typer

from ..base.text import shown
from ..config import written
from ..host import HOSTS, folders, installing
from ..host.installing import InstallError
from ..host.protocol import Host
from ..store import purge as purging
from ..store.live import Store
from . import model
from .common import (
    CommandError,
    DataDir,
    HostName,
    config_here,
    host_named,
    hosts_on_path,
    own_data_dir,
    store_in,
    titles,
    warn,
)
from .daemon import halt


def install(data_dir: DataDir = None, host: HostName = None) -> None:
    """Register the plugin with your clients, to run on this Python. Also upgrades it."""
    if not (wanted := [host_named(host)] if host else hosts_on_path()):
        programs = " nor ".join(f"`{each.installation().PROGRAM}`" for each in HOSTS)
        raise CommandError(
            f"Neither {programs} is on the PATH. Install {titles([*HOSTS], 'or')}, then run this "
            "again."
        )
    store_in(data_dir)  # a bad --data-dir is refused before anything is changed
    done, failures = [], []
    for each in wanted:
        try:
            each.installation().register()
        except InstallError as error:  # the other client need not go without
            failures.append(str(error))
            continue
        usual = folders.installed_data_dir(each)
        is_given = data_dir and folders.owner_of(folders.data_dir(data_dir)) is each
        installing.record_interpreter(folders.data_dir(data_dir) if is_given else usual)
        done.append(each)
    if done:
        halt(store_in(data_dir))  # it would go on running the code from before
        model.install_if_wanted(data_dir)
        clients = titles(done, "or")
        print(f"Interaction Awareness is installed. It is on from your next {clients} session.")
        print("`ai-psychosisd doctor` checks it; `ai-psychosisd import` counts your past sessions.")
    if failures:
        raise CommandError(" ".join(failures))


def uninstall(
    purge: Annotated[bool, typer.Option("--purge", help="Delete the history too.")] = False,
    data_dir: DataDir = None,
    host: HostName = None,
) -> None:
    """Remove the plugin from your clients. Keeps your history unless told otherwise."""
    leaving = [host_named(host)] if host else [*HOSTS]
    store, owns = store_in(data_dir), [(each, own_data_dir(each, data_dir)) for each in leaving]
    removed = []
    for each, own in owns:
        if each.installation().unregister():
            removed.append(each)
        installing.forget_interpreter(own)
    halt(store)
    where = f" from {titles(removed)}"
    print(
        f"Interaction Awareness is removed{where}." if removed else "The plugin was not installed."
    )
    if staying := [
        each for each in HOSTS if each not in leaving and each.installation().installed()
    ]:
        _keep_shared(store, staying, purge)
    else:
        _remove_shared(store, purge)
    for each, own in owns:
        for line in each.installation().left_behind(folders.working_dir()):
            print(line)
        installing.remove_copies(each, own)
        # Only the plugin's own folder goes whole: one given by hand may hold other things.
        if purge and not staying and own == folders.installed_data_dir(each):
            shutil.rmtree(own, ignore_errors=True)


def _keep_shared(store: Store, staying: list[Host], purge: bool) -> None:
    print(f"{titles(staying)} still has it, so your history, config and model are kept.")
    if purge:
        print("`ai-psychosisd purge` deletes the history of all clients.")
    elif purging.holds_history(store):
        print(f"The history is in {store.folder}.")


def _remove_shared(store: Store, purge: bool) -> None:
    from . import fetching

    if purging.holds_history(store):
        if purge:
            purging.everything(store)
        print("Its history is deleted." if purge else f"Your history is kept in {store.folder}.")
    for kept in fetching.remove()[1]:
        print(f"{shown(str(kept))} is read-only, so it stays.")


def doctor(data_dir: DataDir = None, host: HostName = None) -> None:
    """Check the installation, and show what you have set. Exits 1 if something needs mending."""
    from .doctor import examine

    config, only = config_here(), host_named(host) if host else None
    verdicts = list(examine(store_in(data_dir), config, folders.working_dir(), only, data_dir))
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
