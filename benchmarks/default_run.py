"""How long the default run takes on two workers, and how well it exercises each law.

Usage: python benchmarks/default_run.py [ARGUMENTS OF run]
"""

import sys

from harness_runs import session

if __name__ == "__main__":
    measured = session("run", "-n", 2, *sys.argv[1:])
    laws = [law for law in measured.report["laws"] if law["checked"]]
    print(f"{measured.report['cases']} cases for {len(laws)} laws in {measured.seconds:.1f} s")
    print(f"{measured.cpu_seconds:.0f} s of CPU time")
    print(f"exit status {measured.status}; the least exercised laws:")
    for law in sorted(laws, key=lambda law: law["exercised"] / law["checked"])[:5]:
        print(f"  {law['exercised'] / law['checked']:4.0%} {law['id']}")
