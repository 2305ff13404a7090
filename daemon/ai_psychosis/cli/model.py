"""The commands that get the local model, check it and remove it."""

import subprocess
import sys
from typing import Annotated

import typer

from ..base.text import shown
from ..detect.model.release import MODELS, MULTILINGUAL, Model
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
    multilingual: Annotated[
        bool,
        typer.Option(
            "--multilingual",
            help=f"Get the one for any language ({MULTILINGUAL.megabytes} MB), and choose it in "
            "your config.",
        ),
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Download the encoder and its packages, check them, and add our adapter."""
    if if_wanted and not multilingual:
        install_if_wanted(data_dir)
        return
    wanted = MULTILINGUAL if multilingual else MODELS[config_here().model_name]
    if not _install(wanted, data_dir):
        print(f"The model is installed already. {reach(wanted)}")
    if multilingual:
        _choose(wanted)
    elif not config_here().model:
        print("Your config says `model: false`, so it will not be used.")


@app.command()
def status(data_dir: DataDir = None) -> None:
    """Say whether the model is ready. Exits 1 if it is not."""
    config = config_here()
    in_use = model.in_use(config.model_name)
    found = loaded_state(in_use) if config.model else model.DECLINED
    print(f"Model: {model.described(found)}")
    if found == model.READY:
        print(reach(in_use))
    elif failure := model.last_failure():
        print(f"The last attempt to install it failed: {shown(failure)}")
    for place in model.folders(in_use):
        print(f"Folder: {place}")
    raise typer.Exit(0 if found == model.READY else 1)


@app.command()
def remove(data_dir: DataDir = None) -> None:
    """Delete the model and its packages. The word rules go on working."""
    from . import fetching

    halt(store_in(data_dir))  # it may have the files open
    gone, kept = fetching.remove()
    if gone or not kept:
        print("The model is removed." if gone else "The model was not installed.")
    for path in kept:
        print(f"{shown(str(path))} is read-only, so it stays. `model: false` stops its use.")


def install_if_wanted(data_dir: str | None) -> str:
    """For the routes that get the model by default. They succeed without it; this says why."""
    try:
        if (config := config_here()).model:
            _install(MODELS[config.model_name], data_dir)
    except (CommandError, OSError) as error:
        warn([f"{error} Until `ai-psychosisd model install` succeeds, the word rules work alone."])
        return str(error)
    return ""


def reach(which: Model) -> str:
    """The languages that a model reads, and what there is besides."""
    if which.any_language:
        return "It is the multilingual one; `model: true` chooses the smaller, English one."
    return (
        "It reads English. For other languages, `ai-psychosisd model install --multilingual` gets "
        f"a larger one ({MULTILINGUAL.megabytes} MB)."
    )


def _install(wanted: Model, data_dir: str | None) -> bool:
    """False if there was nothing to do."""
    from . import fetching

    if (found := loaded_state(wanted)) == model.READY:
        return False
    print(
        f"Getting the local model: {wanted.title} ({wanted.megabytes} MB to download, "
        f"{wanted.megabytes_kept} MB kept) and the packages that run it. `model: false` in your "
        "config declines this.",
        flush=True,
    )
    try:
        fetching.install(wanted, lambda line: print(line, flush=True), found == model.NO_PACKAGES)
        if (found := loaded_state(wanted)) != model.READY:
            raise CommandError(f"The model does not load on this machine: it is {found}.")
    except (CommandError, OSError) as error:
        fetching.note_failure(str(error))
        raise
    fetching.note_failure("")
    halt(store_in(data_dir))  # it may have given up on the model
    print(f"The model is installed in {model.sound_folder(wanted)}. {reach(wanted)}")
    return True


def _choose(wanted: Model) -> None:
    from ..config.editor import RefusedError
    from ..service import settings

    try:
        print(settings.change(config_here(), "model", wanted.name))
    except RefusedError as error:
        raise CommandError(f"{error} To use it, put `model: {wanted.name}` there.") from None


def loaded_state(which: Model) -> str:
    """By loading it in another process: native code can crash, and cannot be loaded twice."""
    if (found := model.state(which)) != model.READY:
        return found
    probe = (
        "import sys; sys.path[:] = sys.argv[1:]; from ai_psychosis.store import model; "
        f"model.load(model.MODELS[{which.name!r}])"
    )
    done = subprocess.run([sys.executable, "-I", "-c", probe, *sys.path], capture_output=True)
    return model.NO_PACKAGES if done.returncode else model.READY
