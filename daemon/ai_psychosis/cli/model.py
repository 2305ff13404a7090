"""The commands that get the local model, check it and remove it."""

import subprocess
import sys
from typing import Annotated

import typer

from ..detect.model import release
from ..store import model
from .common import CommandError, DataDir, config_here, store_in, warn
from .daemon import halt

app = typer.Typer(
    help="Get, check or remove the local model that reads meaning.", no_args_is_help=False
)


@app.command()
def install(
    if_wanted: Annotated[
        bool, typer.Option("--if-wanted", help="Honour `model: false`, and never fail.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Download the encoder and its packages, check them, and add our adapter."""
    if if_wanted:
        install_if_wanted(data_dir)
    elif not _install(data_dir):
        print("The model is installed already.")
    if not (if_wanted or config_here().model):
        print("Your config says `model: false`, so it will not be used.")


@app.command()
def status(data_dir: DataDir = None) -> None:
    """Say whether the model is ready. Exits 1 if it is not."""
    found = loaded_state() if config_here().model else model.DECLINED
    print(f"Model: {model.described(found)}")
    if place := model.folder():
        print(f"Folder: {place}")
    raise typer.Exit(0 if found == model.READY else 1)


@app.command()
def remove(data_dir: DataDir = None) -> None:
    """Delete the model and its packages. The word rules go on working."""
    from . import fetching

    halt(store_in(data_dir))  # it may have the files open
    print("The model is removed." if fetching.remove() else "The model was not installed.")


def install_if_wanted(data_dir: str | None) -> None:
    """For the routes that get the model by default. They succeed without it."""
    try:
        if config_here().model:
            _install(data_dir)
    except (CommandError, OSError) as error:
        warn([f"{error} Until `ai-psychosisd model install` succeeds, the word rules work alone."])


def _install(data_dir: str | None) -> bool:
    """False if there was nothing to do."""
    from . import fetching

    if (found := loaded_state()) == model.READY:
        return False
    print(
        f"Getting the local model: all-MiniLM-L6-v2 ({release.MEGABYTES} MB) and the packages "
        "that run it. `model: false` in your config declines this.",
        flush=True,
    )
    fetching.install(lambda line: print(line, flush=True), found == model.NO_PACKAGES)
    if (found := loaded_state()) != model.READY:
        raise CommandError(f"The model does not load on this machine: it is {found}.")
    halt(store_in(data_dir))  # it may have given up on the model
    print(f"The model is installed in {model.folder()}.")
    return True


def loaded_state() -> str:
    """By loading it in another process: native code can crash, and cannot be loaded twice."""
    if (found := model.state()) != model.READY:
        return found
    probe = (
        "import sys; sys.path[:] = sys.argv[1:]; from ai_psychosis.store import model; model.load()"
    )
    done = subprocess.run([sys.executable, "-I", "-c", probe, *sys.path], capture_output=True)
    return model.NO_PACKAGES if done.returncode else model.READY
