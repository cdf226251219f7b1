"""What a suite measures with: dmdx as a whole process, and Python in a child process."""

import json
import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ParamSpec, TypeVar

from waves import Waves

P = ParamSpec("P")
T = TypeVar("T")

# Repeats stop once they have taken this many seconds, since long runs vary little.
PATIENCE = 10.0


@dataclass(frozen=True)
class Run:
    """One measurement, or why there is none."""

    seconds: float = float("nan")
    peak_bytes: int = 0
    eigenvalues: tuple[complex, ...] = ()
    failure: str = ""
    # The relative error of the reconstruction, where it was worked out.
    error: float = float("nan")
    # Of sparse equations: each term's name, with the number of its equation.
    terms: frozenset[tuple[int, str]] = frozenset()


def in_child(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls a function in a new interpreter, whose memory and threads end with it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args, **kwargs).result()


@dataclass(frozen=True)
class Bench:
    program: Path
    scratch: Path
    scale: float
    repeats: int
    only: str

    def wants(self, case: str) -> bool:
        return self.only.lower() in case.lower()

    @contextmanager
    def file(self, name: str) -> Iterator[Path]:
        """A path to write to. Whatever is made there goes when the block ends."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            yield Path(folder) / name

    def best(self, measure: Callable[[], Run]) -> Run:
        runs = [measure()]
        while len(runs) < self.repeats and not runs[-1].failure and sum(r.seconds for r in runs) < PATIENCE:
            runs.append(measure())
        return runs[-1] if runs[-1].failure else min(runs, key=lambda run: run.seconds)

    def generate(self, sample: str, path: Path, *options: object) -> None:
        command = [self.program, "generate", sample, "--out", path, *options]
        subprocess.run(list(map(str, command)), capture_output=True, check=True)

    def dmdx(self, *arguments: object) -> Run:
        """Times `dmdx ARGUMENTS --json` from its start to its exit."""
        stopwatch = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]
        command = [*stopwatch, str(self.program), *map(str, arguments), "--json"]

        def once() -> Run:
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            *messages, figures = done.stderr.splitlines()
            if done.returncode:
                return Run(failure=" ".join(messages) or f"exit status {done.returncode}")
            seconds, peak = figures.split()
            result = json.loads(done.stdout)
            if "equations" in result:
                terms = ((i, name) for i, one in enumerate(result["equations"]) for name in one["terms"])
                return Run(float(seconds), int(peak), terms=frozenset(terms))
            fit = result["fits"][0]
            modes = fit.get("modes", [])
            values = tuple(complex(*mode["eigenvalue"]) for mode in modes if mode.get("eigenvalue"))
            return Run(
                float(seconds), int(peak), values, error=fit.get("error", {}).get("relative", float("nan"))
            )

        return self.best(once)

    def fit(self, waves: Waves, *options: object) -> Run:
        """Times `dmdx fit` on a .npy file of these waves."""
        with self.file("waves.npy") as path:
            in_child(waves.save, path)
            return self.dmdx("fit", path, *options)

    def python(self, measure: Callable[P, Run], *args: P.args, **kwargs: P.kwargs) -> Run:
        """Runs a function that times itself, such as those of `peer`."""
        return self.best(lambda: in_child(measure, *args, **kwargs))
