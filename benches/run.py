"""Times dmdx beside PyDMD on the same files, and prints Markdown tables.

    pip install -r benches/requirements.txt
    python benches/run.py [SUITE...]

A suite is a file in suites/ with a one-line docstring and `run(bench) -> Iterator[Row]`,
or with `Figure`s under a `HEADER` of its own.
The exit status is 1 if a fit fails or its eigenvalues differ from PyDMD's.
"""

import argparse
import importlib
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

import suites
import table
from harness import Bench


def build() -> Path:
    """Builds the release binary of this checkout."""
    command = ["cargo", "build", "--release", "--bin", "dmdx", "--features", "neural"]
    command.append("--message-format=json-render-diagnostics")
    output = subprocess.check_output(command, cwd=Path(__file__).resolve().parent.parent, text=True)
    return Path(next(filter(None, (json.loads(line).get("executable") for line in output.splitlines()))))


def arguments() -> argparse.Namespace:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", default=names, metavar="SUITE", help=", ".join(names) + " (all)")
    parser.add_argument("--dmdx", type=Path, help="the program to time (a release build of this checkout)")
    parser.add_argument("--scale", type=float, default=1.0, help="size of the data; targets hold at 1")
    parser.add_argument("--repeats", type=int, default=5, help="runs to take the best of (5)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases whose name holds TEXT")
    parser.add_argument("--scratch", type=Path, help="where to make files; the suite `large` needs 8 GB")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(names):
        parser.error(f"there is no suite {', '.join(unknown)}; choose from {', '.join(names)}")
    if not (options.scale > 0 and options.repeats > 0):
        parser.error("--scale and --repeats must be above 0")
    if options.dmdx and not options.dmdx.is_file():
        parser.error(f"there is no program {options.dmdx}")
    return options


def main() -> int:
    options = arguments()
    # These would hold OpenBLAS to older kernels than the processor has, and so flatter dmdx.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    program = options.dmdx.resolve() if options.dmdx else build()
    print(table.preamble(options.scale, options.repeats))
    sound = True
    for name in options.suites:
        suite = importlib.import_module(f"suites.{name}")
        print(f"\n### {suite.__doc__}\n\n{getattr(suite, 'HEADER', table.HEADER)}", flush=True)
        with tempfile.TemporaryDirectory(prefix="dmdx-bench-", dir=options.scratch) as scratch:
            for row in suite.run(Bench(program, Path(scratch), options.scale, options.repeats, options.only)):
                print(table.line(row), flush=True)
                sound &= row.sound
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
