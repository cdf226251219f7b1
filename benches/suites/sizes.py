"""Sizes of .npy file (points × frames), against PyDMD's fit alone"""

from collections.abc import Iterator
from dataclasses import dataclass

import peer
from harness import Bench, in_child
from table import Row
from waves import Waves


@dataclass(frozen=True)
class Case:
    remark: str
    waves: Waves
    faster: float
    megabytes: int | None = None
    tolerance: float = 1e-8
    randomized: bool = False


CASES = [
    Case("noisy, time first", Waves(1000, 1000, 101), 50, 200),
    Case("noisy, time last", Waves(1000, 1000, 101, time_first=False), 50, 200),
    # PyDMD computes in single precision here.
    Case("noisy, time first, f32", Waves(1000, 1000, 101, dtype="float32"), 50, 200, 1e-4),
    Case("noisy, time last, f32", Waves(1000, 1000, 101, dtype="float32", time_first=False), 50, 200, 1e-4),
    Case("noise-free", Waves(1000, 1000, 101, noise=0), 20, 200),
    Case("medium", Waves(199, 449, 151, rank=20), 25),
    Case("long", Waves(250, 400, 1000, rank=20), 8),
    Case("wide", Waves(8, 8, 100_000, time_first=False), 10),
    # Each program draws a sketch of its own.
    Case("square", Waves(50, 100, 5000, rank=20), 20, tolerance=1e-4, randomized=True),
]


def run(bench: Bench) -> Iterator[Row]:
    for case in CASES:
        waves = case.waves.scaled(bench.scale)
        name = f"{waves}, {case.remark}, rank {waves.rank}"
        if not bench.wants(name):
            continue
        with bench.file("waves.npy") as path:
            in_child(waves.save, path)
            yield Row(
                name,
                bench.dmdx("fit", path, "--rank", waves.rank),
                "`RDMD.fit`" if case.randomized else "`DMD.fit`",
                bench.python(peer.fit, path, waves.rank, randomized=case.randomized),
                faster=case.faster,
                megabytes=case.megabytes,
                tolerance=case.tolerance,
            )
