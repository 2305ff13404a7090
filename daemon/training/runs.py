"""Fit several adapters, one on each core at a time, and average them.

A run takes up to an hour, so each finished one is kept under a hash of all that it depends on.
Training that is interrupted goes on where it stopped, and a new threshold costs no run at all.
"""

import hashlib
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from . import fit
from .average import Arrays, averaged
from .batches import epoch
from .data import load
from .recipes import Recipe

EPOCHS = 2
CORES = 2


def trained(recipe: Recipe, corpus: Path, kept_in: Path) -> Arrays:
    """The adapter's arrays by name."""
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        runs = pool.map(partial(run, recipe, corpus, kept_in), range(len(recipe.rates)))
        return averaged(list(runs), recipe.kept_rank)


def run(recipe: Recipe, corpus: Path, kept_in: Path, seed: int) -> Arrays:
    examples, fillers = load(corpus, recipe.any_language)
    tokenizer, chance, rate = fit.tokenizer_of(recipe), random.Random(seed), recipe.rates[seed]

    def size(window: str) -> int:
        return len(tokenizer.tokenize(window))

    batches = [batch for _ in range(EPOCHS) for batch in epoch(examples, fillers, chance, size)]
    inputs = recipe.revision, recipe.layers, seed, rate, batches, Path(fit.__file__).read_text()
    path = kept_in / f"{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}.npz"
    if not path.exists():
        kept_in.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".tmp.npz")
        np.savez(draft, **fit.fit(recipe, batches, seed, rate))
        draft.rename(path)
    return dict(np.load(path))
