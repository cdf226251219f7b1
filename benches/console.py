"""The explorer in a pseudo-terminal. Output is stamped as it is read, and interpreted only later."""

import os
import re
import select
import subprocess
import termios
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Self

import pyte

COLUMNS, ROWS = 120, 36
# A terminal shows what it has been sent when SHOW comes. WHOLE ends the last piece of a frame.
SHOW = b"\x1b[?2026l"
WHOLE = b"\x1b[m" + SHOW
# What is written to the status line, up to the next jump of the cursor.
STATUS = re.compile(rb"\x1b\[%d;\d+H.*?(?=\x1b\[\d+;\d+H|\Z)" % (ROWS - 1), re.DOTALL)
GIVE_UP = 30.0


class Console:
    def __init__(self, program: Path, *arguments: object, color: str = "truecolor") -> None:
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (ROWS, COLUMNS))
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        # Interpreting pictures is slow, so by default only the status line is.
        self.whole_screen = False
        # The bytes a second that the terminal reads, if it is slow.
        self.rate: float | None = None
        self.pieces: deque[tuple[float, bytes]] = deque()
        self.rest = b""
        self.latest = (0.0, b"")
        self.started = self.next_read = time.perf_counter()
        self.process = subprocess.Popen(
            [program, *map(str, arguments), "--color", color],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={"TERM": "xterm-256color", "LANG": "C.UTF-8"},
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.master)
        self.process.wait()

    def press(self, keys: str) -> float:
        now = time.perf_counter()
        os.write(self.master, keys.encode())
        return now

    def read(self, timeout: float) -> bool:
        """Takes what comes within the time, and says whether anything did."""
        if self.rate:
            time.sleep(max(0.0, self.next_read - time.perf_counter()))
        if not select.select([self.master], [], [], max(0.0, timeout))[0]:
            return False
        chunk = os.read(self.master, 1024 if self.rate else 1 << 20)
        now = time.perf_counter()
        if self.rate:
            self.next_read = max(self.next_read, now - 0.005) + len(chunk) / self.rate
        *shown, self.rest = (self.rest + chunk).split(SHOW)
        self.pieces.extend((now, piece + SHOW) for piece in shown)
        return True

    def listen(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)

    def until(self, holds: Callable[[bytes], bool]) -> float:
        """When the terminal was first given a piece after which `holds` is true."""
        end = time.perf_counter() + GIVE_UP
        while time.perf_counter() < end:
            while self.pieces:
                stamp, piece = self.latest = self.pieces.popleft()
                self.interpret(piece)
                if holds(piece):
                    return stamp
            self.read(1.0)
        raise TimeoutError("\n".join(self.screen.display))

    def status(self, text: str) -> float:
        """When the status line first had this text."""
        return self.until(lambda _: text in self.row(ROWS - 2))

    def completed(self) -> float:
        """When the frame to which the latest piece belongs was whole."""
        stamp, piece = self.latest
        return stamp if piece.endswith(WHOLE) else self.until(lambda piece: piece.endswith(WHOLE))

    def drawn(self, text: str) -> float:
        """When a frame with this text in its status line was whole."""
        self.status(text)
        return self.completed()

    def settle(self, quiet: float = 0.25) -> float:
        """When the last piece came before a silence. Work in progress redraws every 0.1 s."""
        while self.read(quiet):
            pass
        last = self.pieces[-1][0] if self.pieces else float("nan")
        while self.pieces:
            self.interpret(self.pieces.popleft()[1])
        return last

    def interpret(self, piece: bytes) -> None:
        self.stream.feed(piece if self.whole_screen else b"".join(STATUS.findall(piece)))

    def row(self, y: int, only_reversed: bool = False) -> str:
        cells = (self.screen.buffer[y][x] for x in range(COLUMNS))
        return "".join(cell.data for cell in cells if cell.reverse or not only_reversed)
