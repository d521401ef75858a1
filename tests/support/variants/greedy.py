"""Greedy drivers that differ from the model and are correct. No contract law may reject one."""

from contextlib import ExitStack
from random import Random
from unittest.mock import patch

import refmodel
from refmodel import capabilities
from refmodel.greedy.driver import GreedyDriver
from refmodel.greedy.worklist import Worklist


class Variant:
    """The model, with some of its methods replaced for the length of one run."""

    capabilities = capabilities.ALL

    def __init__(self, name, replacements):
        self.name = name
        self.replacements = replacements

    def run(self, case):
        # Seeded by the case, so that a second run, or one with a listener, picks the same order.
        random = Random(case.ir)
        with ExitStack() as patches:
            for owner, name, method in self.replacements(random):
                patches.enter_context(patch.object(owner, name, method))
            return refmodel.run(case)


def shuffled(random):
    def pop_any(worklist):
        op = random.choice(list(worklist.ops))
        worklist.remove(op)
        return op

    yield Worklist, "pop", pop_any
    yield GreedyDriver, "rank", lambda _, pattern: (-pattern.benefit, random.random())


def first_in_first_out(random):
    def pop_oldest(worklist):
        op = next(iter(worklist.ops))
        worklist.remove(op)
        return op

    yield Worklist, "pop", pop_oldest


SHUFFLED = Variant("shuffled", shuffled)
QUEUE = Variant("queue", first_in_first_out)
