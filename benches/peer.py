"""What dmdx is compared with. Each function times itself, so imports and start-up are not counted."""

import resource
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from harness import Run
from stopwatch import RSS_UNIT
from waves import Array

# Reads a file as frames with time first, or as a matrix with a column for each frame.
Loader = Callable[[Path], Array]


def snapshots(data: Array) -> Array:
    """A column for each frame, in floating point."""
    matrix = data if data.ndim == 2 else data.reshape(len(data), -1).T
    return matrix if matrix.dtype.kind == "f" else matrix.astype(np.float64)


def finished(start: float, eigenvalues: tuple[complex, ...] = ()) -> Run:
    seconds = time.perf_counter() - start
    return Run(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT, eigenvalues)


def fit(path: Path, rank: int, loader: Loader | None = None, randomized: bool = False) -> Run:
    """PyDMD's fit alone on a .npy file or, given a loader, the loading and the fit."""
    import pydmd

    warnings.simplefilter("ignore")
    if randomized:
        model = pydmd.RDMD(svd_rank=rank, seed=0)
    else:
        model = pydmd.DMD(svd_rank=rank, exact=True, opt=True)
    start = time.perf_counter()
    data = snapshots((loader or np.load)(path))
    if loader is None:
        start = time.perf_counter()
    model.fit(data)
    return finished(start, tuple(map(complex, model.eigs)))


def gram(path: Path) -> Run:
    """The least that a NumPy script could do."""
    start = time.perf_counter()
    data = snapshots(np.load(path))
    _ = data.T @ data
    return finished(start)
