"""What it costs to draw a case through Hypothesis and from a seed, and how varied the cases are."""

import time
from contextlib import suppress
from random import Random

from hypothesis import Phase, find, settings
from hypothesis.errors import NoSuchExample

from strategies import cases, seeded_case

COUNT = 300


def examples(strategy):
    drawn, only_draw = [], settings(max_examples=COUNT, phases=[Phase.generate], deadline=None)
    with suppress(NoSuchExample):
        find(strategy, drawn.append, settings=only_draw, random=Random(0))
    return drawn


SOURCES = {
    "a seed": lambda driver: [seeded_case(driver, seed) for seed in range(COUNT)],
    "Hypothesis, without parts": lambda driver: examples(cases(driver, shrinks=False)),
    "Hypothesis, with parts": lambda driver: examples(cases(driver)),
}

if __name__ == "__main__":
    examples(cases("verify"))  # Hypothesis first reads the constants of all loaded modules.
    for name, source in SOURCES.items():
        started = time.process_time()
        drawn = source("conversion") + source("greedy")
        each = (time.process_time() - started) / len(drawn)
        programs = len({case.ir for case in drawn}) / len(drawn)
        print(f"{name:26} {each * 1000:.1f} ms of CPU a case, {programs:.0%} different programs")
