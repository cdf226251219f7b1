"""The explorer at 120 × 36: from a key to its effect, and the bytes that it sends"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import h5py
import numpy as np

from console import ROWS, WHOLE, Console
from harness import Bench, in_child
from table import FIGURES, Figure
from waves import Waves

HEADER = FIGURES
TABS = ["Dataset", "Singular values", "Eigenvalues", "Modes", "Compare"]
HIGHEST_RANK = 50
# Seconds between the repeats of a held key.
REPEAT = 1 / 30
SLOW_LINK = 125_000
DOWN, RIGHT, ESC = "\x1b[B", "\x1b[C", "\x1b[27u"
# One visit, in order: what is timed, the keys that lead there, and the keys that are timed.
VISIT = [
    ("Tab keys", "", [*"234651"]),
    ("Frame keys", "5", [RIGHT] * 5),
    ("View keys", "", [*"vvv3vvv4vvvvv"]),
    ("Zoom and probe keys", "1", ["z", "z", "\r", RIGHT, DOWN, ESC, "Z", "Z"]),
    ("Settings, open, methods and help", "", ["s", ESC, "o", ESC, "m", ESC, "?", ESC]),
]
# What changes, the option in the settings form (if any), and the keys. `u` undoes each.
CHANGES = [
    ("time window", "frames", "\r10:90\r"),
    ("stride", "frames", "\r0:101:2\r"),
    ("centring", "center", "\r"),
    ("dt", "dt", "\r0.2\r"),
    ("hold-out", None, "H20%\r"),
    ("forecast", None, "F100\r"),
    ("modes left out", None, "x"),
    ("delays to 4", "delays", "\r4\r"),
]


def rank_keys(bench: Bench, path: Path, data: str) -> Iterator[Figure]:
    with Console(bench.program, path, "--rank", 1, "--delays", 1) as console:
        console.drawn("rank 1 ")
        released = []
        for number, tab in enumerate(TABS, 1):
            console.press(str(number))
            console.settle()
            times = []
            for rank in range(2, HIGHEST_RANK + 1):
                pressed = console.press("+")
                times.append(console.drawn(f"rank {rank} ") - pressed)
                # Long enough for the work that follows a fit to begin, so that the next key must stop it.
                console.listen(0.01)
            yield Figure(f"Rank key, {tab}, {data}", times, 0.016)
            for _ in range(HIGHEST_RANK - 1):
                console.listen(REPEAT)
                pressed = console.press("-")
            released.append(console.drawn("rank 1 ") - pressed)
        yield Figure(f"Held rank key, from its release, {data}", released, 0.016)


def change(console: Console, option: str | None, keys: str) -> float:
    if option:
        console.press("s")
        console.settle(0.05)
        while not any(console.row(y, only_reversed=True).split()[:1] == [option] for y in range(1, ROWS)):
            console.press(DOWN)
            console.until(lambda piece: piece.endswith(WHOLE))
    console.press(keys[:-1])
    console.settle(0.05)
    pressed = console.press(keys[-1])
    seconds = console.settle() - pressed
    console.press(ESC + "u")
    console.settle(0.15)
    if "nothing to undo" in console.row(ROWS - 1):
        raise RuntimeError(f"the keys {keys!r} changed nothing")
    return seconds


def changes(bench: Bench, path: Path, data: str) -> Iterator[Figure]:
    """On the Modes tab, where nothing is refined later, so that the last frame is the new fit's."""
    for delays in ("auto", "4"):
        with Console(bench.program, path, "--tab", 4, "--delays", delays) as console:
            console.whole_screen = True
            console.drawn("(auto)")
            for name, option, keys in CHANGES:
                if option != "delays" or delays == "auto":
                    seconds = change(console, option, keys)
                    yield Figure(f"Change of {name}, from `--delays {delays}`, {data}", [seconds], 0.05)


def other_keys(bench: Bench, data: str, *arguments: object) -> Iterator[Figure]:
    with Console(bench.program, *arguments) as console:
        console.drawn("exact")
        for name, way, keys in VISIT:
            console.press(way)
            times = []
            for key in keys:
                console.settle(0.02)
                pressed = console.press(key)
                times.append(console.until(lambda piece: piece.endswith(WHOLE)) - pressed)
            yield Figure(f"{name}, {data}", times, 0.016)
        console.settle(0.1)
        pressed = console.press("z")
        yield Figure(f"Zoom, until it is sharp, {data}", [console.settle(0.3) - pressed])
        console.press("5 ")
        console.listen(0.6)
        stamps = [stamp for stamp, piece in console.pieces if piece.endswith(WHOLE)]
        yield Figure(f"Between frames of playback, which aims at 50 ms, {data}", list(np.diff(stamps[2:])))
        console.press(" 1")
        times = []
        for method in ("forward-backward", "total-least-squares"):
            console.press("m" + DOWN * (2 if method == "forward-backward" else 1))
            console.settle(0.05)
            pressed = console.press("\r")
            times.append(console.drawn(method) - pressed)
        yield Figure(f"Change of method, {data}", times, 0.05)


def save_scattered(waves: Waves, path: Path) -> None:
    """The same values at random places."""
    with h5py.File(path, "w") as file:
        file["x"], file["y"] = np.random.default_rng(0).random((2, waves.points))
        file["p"] = waves.array().reshape(waves.frames, -1)


def on_other_shapes(bench: Bench) -> Iterator[Figure]:
    long, mesh = Waves(8, 8, 100_000, time_first=False), Waves(500, 600, 101)
    with bench.file("long.npy") as path:
        in_child((waves := long.scaled(bench.scale)).save, path)
        yield from other_keys(bench, str(waves), path)
    with bench.file("mesh.h5") as path:
        in_child(save_scattered, waves := mesh.scaled(bench.scale), path)
        yield from other_keys(bench, f"{waves.points:,} scattered points", path)


def start(bench: Bench, case: str, target: float, *arguments: object) -> Figure:
    """Until the first frame of the data is on the screen, alone or with its fit."""
    times = []
    for _ in range(bench.repeats):
        with Console(bench.program, *arguments) as console:
            # A picture has coloured cells. A 1-D field that is still loading is a line, under a title.
            console.until(lambda piece: b"48;2;" in piece or b"First" in piece)
            shown = console.completed()
            times.append(shown - console.started)
    return Figure(case, times, target)


def playback(bench: Bench, data: str, *arguments: object) -> Iterator[Figure]:
    for color in ("truecolor", "256", "16", "none"):
        with Console(bench.program, *arguments, color=color) as console:
            console.drawn("rank")
            console.settle(0.15)
            console.press(" ")
            console.listen(1.0)
            frames = b"".join(piece for _, piece in console.pieces).split(WHOLE)[1:-1]
        yield Figure(f"A frame of playback, `--color {color}`, {data}", size=median(map(len, frames)))


def slow_link(bench: Bench, data: str, *arguments: object) -> Iterator[Figure]:
    first, whole = [], []
    with Console(bench.program, *arguments, "--rank", 10) as console:
        console.drawn("rank 10 ")
        console.press(" ")
        console.rate = SLOW_LINK
        for rank in range(11, 11 + bench.repeats):
            # Uneven, so that the keys meet a frame at different points.
            console.listen(0.6 + 0.07 * (rank % 5))
            pressed = console.press("+")
            first.append(console.status(f"rank {rank} ") - pressed)
            whole.append(console.completed() - pressed)
    yield Figure(f"Key while playing at 125 kB/s, {data}", first, 0.5)
    yield Figure(f"… until every cell is redrawn, {data}", whole)


def on_file(bench: Bench, path: Path, waves: Waves, large: bool) -> Iterator[Figure]:
    data = f"{waves.frames} × {waves.height:,} × {waves.width:,}" if waves.time_first else str(waves)
    if bench.wants("rank"):
        yield from rank_keys(bench, path, data)
    if large and bench.wants("changes"):
        yield from changes(bench, path, data)
    if large and waves.time_first and bench.wants("keys"):
        yield from other_keys(bench, data, path)
    if large and bench.wants("start"):
        yield start(bench, f"Start to first frame, {data}", 0.2, path)
    if large and waves.time_first and bench.wants("playback"):
        yield from slow_link(bench, f"Compare, {data}", path, "--tab", 5)


def on_sample(bench: Bench) -> Iterator[Figure]:
    if bench.wants("start"):
        yield start(bench, "Start to first screen, cylinder", 0.1)
    if bench.wants("playback"):
        yield from playback(bench, "Compare, cylinder", "--tab", 5)
        yield from playback(bench, "Dataset, cylinder with 5% noise", "--noise", 0.05)
        yield from slow_link(bench, "Compare, cylinder", "--tab", 5)
        yield from slow_link(bench, "Dataset, cylinder with 5% noise", "--noise", 0.05)


def run(bench: Bench) -> Iterator[Figure]:
    """`--only` takes rank, changes, keys, start or playback."""
    yield from on_sample(bench)
    if bench.wants("keys"):
        yield from on_other_shapes(bench)
    large = Waves(1000, 1000, 101).scaled(bench.scale)
    for time_first in (True, False):
        for size in (large, large.scaled(0.01)):
            waves = replace(size, time_first=time_first)
            with bench.file("waves.npy") as path:
                in_child(waves.save, path)
                yield from on_file(bench, path, waves, size is large)
