"""Fit several adapters, one on each core at a time, and average them."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from .average import Arrays, averaged
from .data import Example
from .fit import fit

RATES = (6e-4, 1.1e-3, 1.1e-3, 1.5e-3)  # each run's learning rate; its number is its seed
CORES = 2


def trained(examples: list[Example], fillers: list[str]) -> Arrays:
    """The adapter's arrays by name."""
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        return averaged(list(pool.map(partial(fit, examples, fillers), range(len(RATES)), RATES)))
