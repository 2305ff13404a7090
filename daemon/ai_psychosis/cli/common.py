"""What the commands share."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from ..config import Config, Loader
from ..host import HOSTS, folders, named
from ..host.protocol import Host
from ..service.judging import Judge
from ..store import history, model
from ..store.live import PATIENT_LOCK_WAIT_S, Store

if TYPE_CHECKING:
    from ..detect import Detector

DataDir = Annotated[
    str | None,
    typer.Option(
        "--data-dir",
        metavar="DIR",
        help="The data folder. Default: the one that the plugin's hooks use.",
    ),
]
HostName = Annotated[
    str | None,
    typer.Option(
        "--host",
        metavar="|".join(host.NAME for host in HOSTS),
        help="Only this client. Default: all that are there.",
    ),
]


class CommandError(Exception):
    """One line, with the remedy."""


def store_in(data_dir: str | None) -> Store:
    folder = folders.data_dir(data_dir)
    if os.path.isfile(folder):
        raise CommandError(f"{folder} is a file. Give --data-dir a folder.")
    if not data_dir and folders.other_histories(folder):
        from ..importer import joining

        joining.join_others(folder, config_here().settings)
    return Store(folder, PATIENT_LOCK_WAIT_S)


def host_named(name: str) -> Host:
    if not (host := named(name.lower())):
        known = " or ".join(each.NAME for each in HOSTS)
        raise typer.BadParameter(f"Give {known}", param_hint="--host")
    return host


def hosts_on_path() -> list[Host]:
    return [host for host in HOSTS if shutil.which(host.installation().PROGRAM)]


def own_data_dir(host: Host, data_dir: str | None) -> str:
    """Where that client's hooks find their interpreter."""
    given = data_dir and folders.data_dir(data_dir)
    return given if given and folders.owner_of(given) is host else folders.own_data_dir(host)


def titles(hosts: list[Host], joiner: str = "and") -> str:
    return f" {joiner} ".join(host.TITLE for host in hosts)


def config_here() -> Config:
    return Loader().load(folders.config_dir(), folders.working_dir())


def detector_for(config: Config) -> "Detector":
    """The detector that the daemon would use under this config."""
    judge = Judge(lambda error: warn([f"A detector failed ({type(error).__name__})."]))
    if config.model:
        judge.load_model(config.model_name)
    return judge.detector(config.packs, judge.model)


def model_state(config: Config) -> str:
    """Of the model that is in use under this config."""
    return model.state(model.in_use(config.model_name)) if config.model else model.DECLINED


def warn(problems: list[str]) -> None:
    for problem in problems:
        print(f"ai-psychosisd: {problem}", file=sys.stderr)


def as_json(value: object, indent: int | None = None) -> str:
    """Only ASCII, so that no name from a file can steer a terminal."""
    return json.dumps(msgspec.to_builtins(value), indent=indent)


def lines_of(path: str) -> Iterator[bytes]:
    """The lines of a file, or of standard input for "-", in whichever encoding they were saved."""
    if path == "-" and not sys.stdin:
        raise CommandError("Standard input is closed. Pipe the lines in.")
    with open(0 if path == "-" else path, "rb", buffering=0) as stream:
        for chunk in history.chunks_of(stream):
            yield from chunk.splitlines()
