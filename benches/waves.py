"""Seeded data with a known spectrum: damped plane waves, an offset and noise."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Values computed at a time, so that a file can be larger than memory.
BLOCK = 8_000_000


@dataclass(frozen=True)
class Waves:
    height: int
    width: int
    frames: int
    # Each wave adds two to the rank, and an odd rank adds a steady offset.
    rank: int = 10
    noise: float = 0.05
    dtype: str = "float64"
    # A .npy file is frames by height by width, or else points by frames.
    time_first: bool = True

    @property
    def points(self) -> int:
        return self.height * self.width

    def __str__(self) -> str:
        return f"{self.points:,} × {self.frames:,}"

    def scaled(self, scale: float) -> Self:
        """With `scale` times the points. A long record is shortened too."""
        height, width = (max(min(side, 8), round(side * scale**0.5)) for side in (self.height, self.width))
        frames = self.frames if self.frames <= 200 else max(200, round(self.frames * scale))
        return replace(self, height=height, width=width, frames=frames)

    def eigenvalues(self) -> Array:
        """One of each conjugate pair."""
        wave = np.arange(self.rank // 2)
        return np.asarray(np.exp(-0.1 * wave / self.frames + 2j * np.pi * (0.021 + 0.037 * wave)))

    def block(self, start: int, stop: int) -> Array:
        """Some of the points, a row for each frame."""
        wave = np.arange(self.rank // 2)[:, None]
        y, x = np.divmod(np.arange(start, stop), self.width)
        phase = 2 * np.pi * ((1 + wave % 3) * x / self.width + wave // 3 * y / self.height)
        courses = self.eigenvalues() ** np.arange(self.frames)[:, None] * 0.8**wave.T
        values = courses.real @ np.cos(phase) + courses.imag @ np.sin(phase) + self.rank % 2
        if self.noise:
            values += self.noise * np.random.default_rng(start).standard_normal(values.shape)
        if self.dtype == "uint8":
            values = np.clip(np.rint(96 + 32 * values), 0, 255)
        return np.asarray(values, self.dtype)

    def fill(self, out: Array) -> None:
        """Writes all of it into an array of frames by points."""
        step = BLOCK // self.frames
        for start in range(0, self.points, step):
            out[:, start : start + step] = self.block(start, min(start + step, self.points))

    def array(self) -> Array:
        """Frames by height by width."""
        out = np.empty((self.frames, self.points), self.dtype)
        self.fill(out)
        return out.reshape(self.frames, self.height, self.width)

    def save(self, path: Path) -> None:
        shape = (self.frames, self.height, self.width) if self.time_first else (self.points, self.frames)
        out = np.lib.format.open_memmap(path, "w+", self.dtype, shape)
        self.fill(out.reshape(self.frames, -1) if self.time_first else out.T)
        # Writing back to the disk later would disturb the timings.
        out.flush()


def save_turbulence(path: Path, points: int, frames: int) -> None:
    """Thirty shapes that each wander at random, and noise: a field with no lasting frequency."""
    random = np.random.default_rng(0)
    courses = random.standard_normal((30, frames))
    for frame in range(1, frames):
        courses[:, frame] += 0.95 * courses[:, frame - 1]
    np.save(path, random.standard_normal((points, 30)) @ courses + random.standard_normal((points, frames)))
