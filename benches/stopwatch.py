"""Runs a command, and adds its seconds and peak memory in bytes to its standard error.

A child inherits the peak memory of the process that starts it, so that process has to be this small.
"""

import os
import sys
import time

# The unit of ru_maxrss, in bytes.
RSS_UNIT = 1 if sys.platform == "darwin" else 1024

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(time.perf_counter() - start, usage.ru_maxrss * RSS_UNIT, file=sys.stderr)
    sys.exit(os.waitstatus_to_exitcode(status))
