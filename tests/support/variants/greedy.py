"""Greedy drivers that differ from the model and are correct."""

from random import Random

from refmodel.greedy.driver import GreedyDriver
from refmodel.greedy.worklist import Worklist
from variants import Variant


class RandomOrder(Worklist):
    def __init__(self):
        super().__init__()
        self.random = Random(0)  # A second run of a case must pick the same order.

    def pop(self):
        op = self.random.choice(list(self.ops))
        self.remove(op)
        return op


class RandomTies(GreedyDriver):
    def rank(self, pattern):
        return -pattern.benefit, Random(pattern.name).random()


class OldestFirst(Worklist):
    def pop(self):
        op = next(iter(self.ops))
        self.remove(op)
        return op


SHUFFLED = Variant("shuffled", RandomOrder, RandomTies)
QUEUE = Variant("queue", OldestFirst)
