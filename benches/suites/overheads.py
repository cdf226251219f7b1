"""The cost of a fit over NumPy's least, and of automatic choices and a sweep over a fit"""

from collections.abc import Iterator

import peer
from harness import Bench, in_child
from table import Row
from waves import Waves, save_turbulence


def run(bench: Bench) -> Iterator[Row]:
    yield from plain(bench)
    yield from searched(bench)


def searched(bench: Bench) -> Iterator[Row]:
    """Data on which the automatic choice tries several numbers of delays."""
    field, record = Waves(100, 200, 1000), Waves(8, 8, 100_000, noise=0.2, time_first=False)
    for waves, remark, rank in [(field, "turbulent", 30), (record, "noisy", 10)]:
        waves = waves.scaled(bench.scale)
        if bench.wants(name := f"{waves}, {remark}, automatic rank and delays"):
            with bench.file("waves.npy") as path:
                if remark == "turbulent":
                    in_child(save_turbulence, path, waves.points, waves.frames)
                else:
                    in_child(waves.save, path)
                fixed = bench.dmdx("fit", path, "--rank", rank)
                yield Row(name, bench.dmdx("fit", path), f"dmdx at rank {rank}", fixed, within=2)


def plain(bench: Bench) -> Iterator[Row]:
    waves = Waves(1000, 1000, 101).scaled(bench.scale)
    with bench.file("waves.npy") as path:
        in_child(waves.save, path)
        fixed = bench.dmdx("fit", path, "--rank", waves.rank)
        if bench.wants(name := f"{waves}, rank {waves.rank}"):
            yield Row(name, fixed, "`np.load` and `X.T @ X`", bench.python(peer.gram, path), within=1.25)
        for remark, command in [
            ("automatic rank and delays", ["fit"]),
            ("sweep of 50 ranks", ["sweep", "--ranks", "1:50"]),
        ]:
            if bench.wants(name := f"{waves}, {remark}"):
                yield Row(name, bench.dmdx(*command, path), f"dmdx at rank {waves.rank}", fixed, within=2)
