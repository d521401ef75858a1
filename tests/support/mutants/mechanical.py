"""A sample of cosmic-ray's mutations of the drivers, with the default `run` as the only test.

Usage: python -m mutants.mechanical [SAMPLE_SIZE [SAMPLE_SEED]], with cosmic-ray installed.

No file is changed: each mutated method becomes an override of its class, hunted like any mutant.
"""

import gc
import sys
from collections import Counter
from difflib import ndiff
from importlib import import_module
from pathlib import Path
from random import Random
from types import CodeType, FunctionType

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

import refmodel
from mutants.hunt import examples_of, hunt
from mutants.mutant import CHECKS, MUTANTS, Mutant
from refmodel import quirks
from refmodel.rewriting.parts import Parts

DRIVERS = ("conversion", "greedy")


def sites():
    """Every place at which cosmic-ray would mutate."""
    operators = [each() for each in map(get_operator, operator_names()) if not each.arguments()]
    for driver in DRIVERS:
        for path in sorted(Path(refmodel.__file__).with_name(driver).glob("*.py")):
            module, source = import_module(f"refmodel.{driver}.{path.stem}"), path.read_text()
            nodes = list(ast_nodes(get_ast(source)))
            for operator in operators:
                count = sum(len(list(operator.mutation_positions(node))) for node in nodes)
                yield from ((driver, module, source, operator, n) for n in range(count))


def functions(code):
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each.co_qualname, each
            yield from functions(each)


def instructions(code):
    constants = [instructions(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, constants


def as_mutant(driver, module, source, operator, occurrence):
    """None unless it changes the body of a method: an annotation, say, is never run."""
    mutated = mutate_code(source, operator, occurrence)
    old, new = (dict(functions(compile(text, "", "exec"))) for text in (source, mutated))
    for name, code in new.items():
        owner, _, method = name.partition(".")
        if "<" in name or not method or instructions(code) == instructions(old[name]):
            continue
        part = getattr(module, owner)
        if isinstance(original := vars(part)[method], FunctionType):
            changed = FunctionType(
                code, vars(module), name, original.__defaults__, original.__closure__
            )
            lines = ndiff(source.splitlines(), mutated.splitlines())
            label = "\n".join([name, *(f"    {line}" for line in lines if line[0] in "+-")])
            override = type(owner, (part,), {method: changed})
            mutant = Mutant(label, driver, override, lawful=True)
            # It takes the place of the model's method, so the quirks must wrap it.
            mutant.parts = Parts(override, *quirks.ALL, *CHECKS)
            return mutant
    return None


def fate(mutant):
    examples = examples_of(mutant.driver, "0")
    if hunt(mutant, examples, reduce=False) is None:
        return "survived"
    mutant.lawful = False
    return (
        "killed by a contract law" if hunt(mutant, examples, reduce=False) else "killed by --exact"
    )


def main(size="60", seed="0"):
    gc.set_threshold(50_000, 20, 100)
    candidates = list(sites())
    Random(seed).shuffle(candidates)
    MUTANTS.clear()
    while candidates and len(MUTANTS) < int(size):
        if mutant := as_mutant(*candidates.pop()):
            MUTANTS[mutant.name] = mutant
    fates = Counter()
    for mutant in sorted(MUTANTS.values(), key=lambda each: each.driver):
        fates[result := fate(mutant)] += 1
        print(f"{result}: {mutant.name}", flush=True)
    for result, count in fates.most_common():
        print(f"{count} of {len(MUTANTS)} {result}")


if __name__ == "__main__":
    main(*sys.argv[1:])
