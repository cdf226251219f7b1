"""The nonlinear methods on a simulated Lorenz system, against the fit alone of PySINDy and PyDMD"""

import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import peer
from harness import Bench, Run
from table import Row

DT = 0.002
EQUILIBRIUM = (72**0.5, 72**0.5, 27.0)
QUADRATIC = {"kernel_metric": "poly", "kernel_params": {"degree": 2, "gamma": 1 / 900, "coef0": 1.0}}


def sindy(path: Path) -> Run:
    import pysindy

    data = np.load(path)
    model = pysindy.SINDy(feature_library=pysindy.PolynomialLibrary(degree=3))
    start = time.perf_counter()
    model.fit(data, t=DT)
    run = peer.finished(start)
    names = [name.replace(" ", "*") for name in model.get_feature_names()]
    return replace(run, terms=frozenset((int(i), names[j]) for i, j in np.argwhere(model.coefficients())))


def extended(path: Path) -> Run:
    import pydmd

    warnings.simplefilter("ignore")
    data, model = np.load(path).T, pydmd.EDMD(svd_rank=10, **QUADRATIC)
    start = time.perf_counter()
    model.fit(data)
    return peer.finished(start, tuple(map(complex, model.eigs)))


def lando(path: Path) -> Run:
    import pydmd

    warnings.simplefilter("ignore")
    data, model = np.load(path).T, pydmd.LANDO(svd_rank=-1, dict_tol=1e-10, **QUADRATIC)
    start = time.perf_counter()
    model.fit(data)
    model.analyze_fixed_point(np.array(EQUILIBRIUM))
    return peer.finished(start, tuple(map(complex, model.eigs)))


def run(bench: Bench) -> Iterator[Row]:
    quadratic = ("--param", "kernel=polynomial", "--param", "degree=2")
    about = ("--param", "about=" + ",".join(map(str, EQUILIBRIUM)))
    cases = [
        ("SINDy, degree 3", 100_000, ("sindy", "--param", "degree=3"), "`SINDy.fit`", sindy, None),
        # PyDMD decomposes a matrix of frames × frames, which limits the length.
        ("extended", 2000, ("fit", "--method", "extended", *quadratic), "`EDMD.fit`", extended, 1e-4),
        ("lando", 10_000, ("fit", "--method", "lando", *quadratic, *about), "`LANDO.fit`", lando, 1e-3),
    ]
    for label, length, arguments, baseline, theirs, tolerance in cases:
        frames = max(1000, round(length * bench.scale))
        if bench.wants(name := f"3 × {frames:,}, {label}"):
            with bench.file("lorenz.npy") as path:
                bench.generate("lorenz", path, "--length", frames)
                ours = bench.dmdx(*arguments, path, "--dt", DT, "--time-axis", "first")
                yield Row(name, ours, baseline, bench.python(theirs, path), faster=5, tolerance=tolerance)

    if bench.wants(name := "12 pendulum runs, autoencoder"):
        ours = bench.dmdx("fit", "sample:pendulum", "--runs", "--method", "autoencoder")
        yield Row(name, ours, "a minute", Run(60.0), within=1)
