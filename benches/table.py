"""Results as Markdown."""

import os
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median

from harness import PATIENCE, Run

HEADER = (
    "| Case | dmdx | Compared with | Its cost | Ratio | Target | Eigenvalues differ by |\n"
    "| --- | --- | --- | --- | --- | --- | --- |"
)
FIGURES = "| Case | Median | Worst | Target |\n| --- | --- | --- | --- |"


@dataclass(frozen=True)
class Row:
    """dmdx beside a baseline, with the targets that apply."""

    case: str
    ours: Run
    baseline: str
    theirs: Run
    # At least this many times as fast as the baseline, or at most this many times its cost.
    faster: float | None = None
    within: float | None = None
    megabytes: int | None = None
    # How far apart the eigenvalues may be; None if they are not comparable.
    tolerance: float | None = None
    # The error of the reconstruction is at most this many times the baseline's.
    error_within: float | None = None

    @property
    def difference(self) -> float:
        """The furthest that an eigenvalue of either set is from the other set."""
        ours, theirs = self.ours.eigenvalues, self.theirs.eigenvalues
        if not ours or len(ours) != len(theirs):
            return float("inf")
        return max(min(abs(z - w) for w in b) for a, b in ((ours, theirs), (theirs, ours)) for z in a)

    @property
    def sound(self) -> bool:
        agreed = self.tolerance is None or self.difference <= self.tolerance
        agreed &= self.ours.terms == self.theirs.terms
        return agreed and not self.ours.failure and not self.theirs.failure


@dataclass(frozen=True)
class Figure:
    """Times in seconds, or a size in bytes, with nothing to compare them with but a target."""

    case: str
    times: Sequence[float] = ()
    target: float | None = None
    size: float = 0.0
    sound = True

    def __str__(self) -> str:
        if not self.times:
            return f"| {self.case} | {self.size / 1e3:.1f} kB | | |"
        verdict = ""
        if self.target:
            late = sum(not time <= self.target for time in self.times)
            outcome = f"**missed** in {late} of {len(self.times)}" if late else "met"
            verdict = f"{1e3 * self.target:g} ms: {outcome}"
        usual, worst = 1e3 * median(self.times), 1e3 * max(self.times)
        return f"| {self.case} | {usual:.1f} ms | {worst:.1f} ms | {verdict} |"


def cost(run: Run) -> str:
    seconds = f"{run.seconds:.3g} s" if run.seconds >= 1 else f"{1e3 * run.seconds:.0f} ms"
    return f"{seconds}, {run.peak_bytes / 1e6:,.0f} MB" if run.peak_bytes else seconds


def line(row: Row | Figure) -> str:
    if isinstance(row, Figure):
        return str(row)
    if failure := row.ours.failure or row.theirs.failure:
        return f"| {row.case} | **failed**: {failure.replace('|', '&#124;')} | {row.baseline} | | | | |"
    speed = row.theirs.seconds / row.ours.seconds
    targets = []
    if row.faster:
        targets.append((f"{row.faster:g}× as fast", speed >= row.faster))
    if row.within:
        targets.append((f"{row.within:g}× the time", 1 / speed <= row.within))
    if row.megabytes:
        targets.append((f"{row.megabytes} MB", row.ours.peak_bytes < row.megabytes * 1e6))
    if row.error_within:
        errors = f"error {row.ours.error:.3%} against {row.theirs.error:.3%}"
        targets.append((errors, row.ours.error <= row.error_within * row.theirs.error))
    if row.theirs.terms:
        targets.append((f"the same {len(row.theirs.terms)} terms", row.ours.terms == row.theirs.terms))
    cells = [
        row.case,
        cost(row.ours),
        row.baseline,
        cost(row.theirs),
        f"{1 / speed:.2f}× the time" if row.within else f"{speed:.1f}× as fast",
        "; ".join(f"{target}: {'met' if met else '**missed**'}" for target, met in targets),
        "" if row.tolerance is None else f"{row.difference:.0e}{'' if row.sound else ' **too far**'}",
    ]
    return f"| {' | '.join(cells)} |"


def preamble(scale: float, repeats: int) -> str:
    """The hardware, the versions and how times were taken."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    return (
        f"{model[1] if model else platform.machine()}, {cores} cores, {memory:.0f} GB, {platform.system()}. "
        f"PyDMD {version('pydmd')}, NumPy {version('numpy')}.\n"
        f"Wall time and peak memory of the best of {repeats} runs (fewer past {PATIENCE:g} s), with the file "
        "in the page cache. dmdx is timed as a whole process, and Python without its start-up and imports."
        + ("" if scale == 1 else f"\nThe data is scaled by {scale:g}; the targets are meant for full size.")
    )
