"""The explorer at 120 × 36: from a key to its effect, and the bytes that it sends"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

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
DOWN, ESC = "\x1b[B", "\x1b[27u"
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


def start(bench: Bench, case: str, target: float, *arguments: object) -> Figure:
    """Until the first frame of the data is on the screen, alone or with its fit."""
    times = []
    for _ in range(bench.repeats):
        with Console(bench.program, *arguments) as console:
            console.until(lambda piece: b"48;2;" in piece)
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
    """`--only` takes rank, changes, start or playback."""
    yield from on_sample(bench)
    large = Waves(1000, 1000, 101).scaled(bench.scale)
    for time_first in (True, False):
        for size in (large, large.scaled(0.01)):
            waves = replace(size, time_first=time_first)
            with bench.file("waves.npy") as path:
                in_child(waves.save, path)
                yield from on_file(bench, path, waves, size is large)
