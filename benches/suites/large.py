"""An 8 GB .npy file, against one a tenth the size"""

from collections.abc import Iterator
from dataclasses import replace

from harness import Bench
from table import Row
from waves import Waves


def run(bench: Bench) -> Iterator[Row]:
    large = Waves(2500, 4000, 101).scaled(bench.scale)
    small = large.scaled(0.1)
    if bench.wants(name := f"{large}, rank {large.rank}"):
        tenth = bench.fit(small, "--rank", small.rank)
        per_byte = replace(tenth, seconds=tenth.seconds * large.points / small.points)
        # The two files hold the same waves under different noise.
        baseline = f"dmdx on {small}, its time scaled to the same bytes"
        whole = bench.fit(large, "--rank", large.rank)
        yield Row(name, whole, baseline, per_byte, within=1.5, megabytes=300, tolerance=1e-3)
