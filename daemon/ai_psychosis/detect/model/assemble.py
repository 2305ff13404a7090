"""Turn a model's downloaded files and our adapter into the folder that `Network` loads."""

import shutil
from pathlib import Path

from . import build, join
from .release import GRAPH, Model


def assemble(model: Model, weights: Path, vocabulary: Path, folder: Path) -> None:
    if model.is_a_graph:
        (folder / GRAPH).write_bytes(join.joined(weights.read_bytes(), model.adapter))
    else:
        build.write(weights, model.adapter, folder)
    shutil.copyfile(vocabulary, folder / model.vocabulary)
