"""Ten times the points or the frames, against the growth that the method needs"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from harness import Bench
from table import Row
from waves import Waves

FIXED = ("--rank", "10")
TALL = Waves(250, 400, 100)
WIDE = Waves(6, 10, 100_000, time_first=False)
SQUARE = Waves(50, 50, 2500)
SENSORS = Waves(1, 3, 100_000, time_first=False)


@dataclass(frozen=True)
class Case:
    remark: str
    small: Waves
    large: Waves
    # The products of M points by N frames take M N min(M, N) operations, or M N under a cut basis.
    growth: float
    options: tuple[str, ...] = FIXED


CASES = [
    Case("tall, more points", TALL, replace(TALL, height=2500), 10),
    Case("tall, more frames", TALL, replace(TALL, frames=1000), 100),
    Case("wide, more points", WIDE, replace(WIDE, height=60), 100),
    Case("wide, more frames", WIDE, replace(WIDE, frames=1_000_000), 10),
    Case("cut, more points", SQUARE, replace(SQUARE, height=500), 10),
    Case("cut, more frames", SQUARE, replace(SQUARE, frames=25_000), 10),
    Case("automatic delays, more frames", SENSORS, replace(SENSORS, frames=1_000_000), 10, ()),
]


def run(bench: Bench) -> Iterator[Row]:
    for case in CASES:
        small, large = case.small.scaled(bench.scale), case.large.scaled(bench.scale)
        if bench.wants(name := f"{large}, {case.remark}"):
            ours, base = bench.fit(large, *case.options), bench.fit(small, *case.options)
            yield Row(name, ours, f"dmdx on {small}", base, within=case.growth)
