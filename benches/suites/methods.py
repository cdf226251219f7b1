"""Each method at rank 20, against the fit alone of PyDMD's"""

import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

import peer
from harness import Bench, Run, in_child
from table import Row
from waves import Waves

RANK = 20


@dataclass(frozen=True)
class Case:
    method: str
    model: str
    keywords: dict[str, Any] = field(default_factory=dict)
    options: tuple[str, ...] = ()


EXACT = {"exact": True, "opt": True}
CASES = [
    Case("forward-backward", "FbDMD", EXACT),
    Case("total-least-squares", "DMD", {**EXACT, "tlsq_rank": RANK}),
    Case("optimized", "BOPDMD"),
    Case("bagged", "BOPDMD", {"num_trials": 100, "trial_size": 0.8}),
    Case("sparse", "SpDMD", {**EXACT, "verbose": False}),
    Case("control", "DMDc", {"opt": True}),
    Case("multiresolution", "MrDMD", {"max_level": 3, "max_cycles": 2}, ("--param", "levels=3")),
    Case("compressed", "CDMD", {"opt": True, "compression_matrix": "sample"}),
]


def fit(path: Path, case: Case, inputs: Path) -> Run:
    import pydmd

    warnings.simplefilter("ignore")
    data = peer.snapshots(np.load(path))
    times = np.arange(data.shape[1], dtype=float)
    if case.model == "MrDMD":
        model = pydmd.MrDMD(pydmd.DMD(svd_rank=RANK, **EXACT), **case.keywords)
    else:
        model = getattr(pydmd, case.model)(svd_rank=RANK, **case.keywords)
    further = {"BOPDMD": [times], "DMDc": [np.load(inputs)[None, :-1]]}.get(case.model, [])
    start = time.perf_counter()
    model.fit(data, *further)
    run = peer.finished(start)
    rebuilt = model.reconstructed_data() if case.model == "DMDc" else model.reconstructed_data
    return replace(run, error=float(np.linalg.norm(data - rebuilt.real) / np.linalg.norm(data)))


def run(bench: Bench) -> Iterator[Row]:
    waves = Waves(199, 449, 151, rank=RANK).scaled(bench.scale)
    with bench.file("waves.npy") as path:
        in_child(waves.save, path)
        # An input that has no effect, as the methods must find out.
        inputs = path.with_name("inputs.npy")
        np.save(inputs, np.random.default_rng(0).standard_normal(waves.frames))
        for case in CASES:
            if bench.wants(name := f"{waves}, {case.method}"):
                options = (*case.options, *(("--control", inputs) if case.method == "control" else ()))
                yield Row(
                    name,
                    bench.dmdx("fit", path, "--rank", RANK, "--method", case.method, *options),
                    f"`{case.model}.fit`",
                    bench.python(fit, path, case, inputs),
                    faster=20,
                    error_within=1.01,
                )
