"""A fuzz run, and then the memory of its controller, workers and adapters over time.

Usage: python benchmarks/fuzz_memory.py ARGUMENTS OF fuzz
"""

import sys
from statistics import median

from harness_runs import session

if __name__ == "__main__":
    measured = session("fuzz", *sys.argv[1:], quiet=False)
    tenth = measured.seconds / 10
    for part in range(10):
        samples = [mib for at, mib in measured.memory if at // tenth == part]
        print(f"up to {(part + 1) * tenth:5.0f} s: median {median(samples):4.0f} MiB")
    sys.exit(measured.status)
