"""`fit --out` with all its figures, beside a script that fits and saves only the arrays"""

import shutil
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import peer
from harness import Bench, Run, in_child
from table import Row
from waves import Waves

CASES = [Waves(96, 224, 151), Waves(500, 500, 101), Waves(8, 8, 100_000, time_first=False)]


def script(path: Path, rank: int, out: Path, reconstruction: bool) -> Run:
    import pydmd

    warnings.simplefilter("ignore")
    start = time.perf_counter()
    data = np.load(path)
    model = pydmd.DMD(svd_rank=rank, exact=True, opt=True).fit(peer.snapshots(data))
    shape = data.shape[1:] if data.ndim > 2 else (-1,)
    arrays = {
        "eigenvalues": model.eigs,
        "amplitudes": model.amplitudes,
        "courses": model.dynamics.T,
        "modes": model.modes.T.reshape(rank, *shape),
    }
    if reconstruction:
        frames = model.reconstructed_data.real.T
        arrays["reconstruction"] = frames.reshape(len(frames), *shape)
    out.mkdir()
    for name, array in arrays.items():
        np.save(out / name, array)
    return peer.finished(start, tuple(map(complex, model.eigs)))


def measure(bench: Bench, name: str, path: Path, rank: int, reconstruction: bool) -> Row:
    out, once = path.with_name("out"), replace(bench, repeats=1)
    options = ["--rank", rank, "--delays", 1, "--out", out, *["--save", "reconstruction"] * reconstruction]

    def cleared(run: Run) -> Run:
        shutil.rmtree(out, ignore_errors=True)
        return run

    ours = bench.best(lambda: cleared(once.dmdx("fit", path, *options)))
    # It takes seconds, and varies little.
    theirs = cleared(once.python(script, path, rank, out, reconstruction))
    return Row(name, ours, "PyDMD and `np.save`, no figures", theirs, tolerance=1e-8)


def run(bench: Bench) -> Iterator[Row]:
    for waves in (case.scaled(bench.scale) for case in CASES):
        names = {False: f"{waves}, `--out`", True: f"{waves}, `--save reconstruction`"}
        if not any(map(bench.wants, names.values())):
            continue
        with bench.file("waves.npy") as path:
            in_child(waves.save, path)
            for reconstruction, name in names.items():
                if bench.wants(name):
                    yield measure(bench, name, path, waves.rank, reconstruction)
