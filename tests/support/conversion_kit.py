"""Short ways to write a conversion case, and to read its outcome."""

import re

import pytest

import refmodel
from refmodel.case import Case, ConversionConfig, Legality, Target
from refmodel.ir.printer import print_op
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.converter import Converter, Materializer

ADAPTOR, OPERANDS, RESULTS = ref.Adaptor(), ref.Operands(), ref.Results()
BODY = ref.Body()
DONE = lang.Modify(attributes={"ok": "unit"})
NEW = ref.Results(ref.Created(0))

TARGET = Target(
    ops={
        "builtin.module": Legality("legal"),
        "hi.yield": Legality("legal"),
        "hi.func": Legality("dynamic", attribute="ok"),
        "hi.scope": Legality("dynamic", attribute="ok"),
    },
    dialects={"ok": Legality("legal"), "lo": Legality("legal"), "old": Legality("illegal")},
)

on_both = pytest.mark.parametrize(
    "run", ["model", pytest.param("mlir", marks=pytest.mark.mlir)], indirect=True
)


def numbered(text):
    """The IR with ids: ops count from 1, and arguments have their op's id and a letter."""
    module = refmodel.parse(text)
    for number, op in enumerate(module.walk()):
        op.id = str(number)
        blocks = [block for region in op.regions for block in region.blocks]
        for index, argument in enumerate(each for block in blocks for each in block.arguments):
            argument.id = f"{number}{chr(ord('a') + index)}"
    return print_op(module, ids=True)


def case(ir, *patterns, rules=None, materialize=True, listener=False, target=TARGET, **config):
    builder = Materializer() if materialize else None
    return Case(
        driver="conversion",
        ir=numbered(ir),
        patterns=patterns,
        target=target,
        converter=Converter(rules or {}, builder, builder),
        conversion=ConversionConfig(**config),
        listener=listener,
    )


def pattern(root, *steps, name="p", **details):
    return lang.Pattern(name, root, steps, **details)


def rename(root, new, name="p", **details):
    """A new op on the adaptor's values. With the converter, its result types are converted."""
    if details.get("converter"):
        types = ref.Converted(RESULTS)
        replace = lang.ReplaceWithMultiple((ref.Regroup(NEW, types),))
    else:
        types, replace = ref.TypesOf(RESULTS), lang.Replace((NEW,))
    return pattern(root, lang.Create(new, (ADAPTOR,), (types,)), replace, name=name, **details)


def lines(outcome):
    """The ops of the result, without quotes, attributes or operand types."""
    text = re.sub(r'"| <?\{\w.*?\}>?|: \([^()]*\) | +//.*', "", str(refmodel.parse(outcome.ir)))
    return [line.strip().replace(" -> ()", "") for line in text.splitlines()[1:-1]]


def calls(outcome):
    return [attempt.pattern for attempt in outcome.trace]


def adaptor(attempt):
    """Each value as its op's id, or as `cast`, and its type."""
    values = (value for group in attempt.adaptor for value in group)
    return [f"{value.id if value.inputs is None else 'cast'}: {value.type}" for value in values]


def untouched(case, outcome):
    return outcome.ir.rstrip() == case.ir.rstrip()
