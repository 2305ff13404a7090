"""Average several runs into one adapter.

A single run is confidently wrong on a few texts, and each run on different ones. All start from the
same encoder and a blank head, so their weights can be averaged. That does as well as asking every
run, and costs a hook no more than one.
"""

from typing import Any

import numpy as np

Arrays = dict[str, Any]


def averaged(runs: list[Arrays], rank: int) -> Arrays:
    """Each run is what `fit` returns, and so is the result."""
    found = {"labels": runs[0]["labels"]}
    for name in ("attention", "evidence", "bias"):
        found[name] = np.mean([run[name] for run in runs], 0, np.float64).astype(np.float16)
    for layer in (name.removesuffix(".down") for name in runs[0] if name.endswith(".down")):
        down, up = f"{layer}.down", f"{layer}.up"
        additions = [run[down].astype(np.float64) @ run[up].astype(np.float64) for run in runs]
        found[down], found[up] = _thin_factors(np.mean(additions, 0), rank)
    return found


def _thin_factors(matrix: Any, rank: int) -> tuple[Any, Any]:
    """The two of that rank whose product is nearest to it."""
    left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
    roots = np.sqrt(sizes[:rank])
    down, up = left[:, :rank] * roots, roots[:, None] * right[:rank]
    return down.astype(np.float16), up.astype(np.float16)
