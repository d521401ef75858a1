"""Ways to damage an outcome, as a faulty implementation or adapter might."""

from contextlib import suppress
from copy import deepcopy
from typing import get_args

import refmodel
from conformance.evidence.queries import blocks_in
from refmodel import dialect
from refmodel.ir.core import Block, Operation
from refmodel.ir.printer import print_op
from refmodel.ir.traits import TRAITS
from refmodel.outcome import Attempt, Event, EventKind, FailureClass, Status, TracedValue

NAMES = [*TRAITS, "x.unknown"]
TYPES = [*dialect.WIDTHS, "i1", "!x.opaque"]
TEXTS = ["unit", '"text"', "7 : i64", "0x1F : i32", "one : i32", "() -> ()", "array<i32: 0, 9, 1>"]
KEYS = ["value", "segments", "tag", "original", "function_type"]


def damaged(outcome, random):
    """A copy with a few faults. IR that does not parse always comes with `verifies` false."""
    outcome = deepcopy(outcome)
    for _ in range(random.choice((1, 1, 2, 4))):
        damage = random.choice((_ir, _ir, _ir, _trace, _trace, _events, _field))
        damage(outcome, random)
    return outcome


def _edit(items, random, new=()):
    """Lose, repeat or swap items, or add one of `new`."""
    how = random.randrange(5)
    if new and (how == 0 or not items):
        items.insert(random.randint(0, len(items)), random.choice(new))
    elif items:
        at, to = random.randrange(len(items)), random.randrange(len(items))
        match how:
            case 1:
                items.insert(to, items[at])
            case 2:
                items[at], items[to] = items[to], items[at]
            case 3:
                del items[at:]
            case _:
                del items[at]
    return items


def _ir(outcome, random):
    with suppress(refmodel.ParseError):
        module = refmodel.parse(outcome.ir or "")
        op = random.choice(module.walk())
        random.choice((_operands, _identity, _attributes, _place, _blocks))(module, op, random)
        outcome.ir = print_op(module, ids=True)
        outcome.verifies = False
        refmodel.parse(outcome.ir)
        outcome.verifies = random.choice((True, True, None, False))


def _values(module):
    arguments = [each for block in blocks_in(module) for each in block.arguments]
    return arguments + [result for op in module.walk() for result in op.results]


def _operands(module, op, random):
    op.set_operands(_edit(list(op.operands), random, _values(module)))


def _identity(module, op, random):
    other, values = random.choice(module.walk()), _values(module)
    match random.randrange(5):
        case 0:
            op.name = random.choice(NAMES)
        case 1:
            op.id = random.choice(("", "new", other.id, f"{other.id}/p0.0"))
        case 2:
            op.id, op.name = other.id, other.name
        case 3 if values:
            random.choice(values).type = random.choice(TYPES)
        case 4 if values:
            random.choice(values).id = random.choice(("", random.choice(values).id))


def _attributes(module, op, random):
    marked = [each for each in module.walk() if each.attributes or each.properties]
    op, part = random.choice([op, *marked]), random.choice(("attributes", "properties"))
    entries = dict(getattr(op, part))
    name = random.choice([*entries, random.choice(KEYS)])
    entries[name] = random.choice(TEXTS)
    setattr(op, part, random.choice((entries, {})))


def _place(module, op, random):
    """Lose an op, move it, or add one."""
    if op.block is None:
        return
    block, how = random.choice(blocks_in(module)), random.randrange(3)
    if how == 0:
        types = random.sample(TYPES, random.randrange(3))
        op = Operation(random.choice(NAMES), op.operands, types, id=op.id)
    else:
        op.detach()
    if how < 2 and op not in block.parent.ancestors():
        block.insert(op, random.choice([None, *block.ops()]))


def _blocks(module, op, random):
    region = random.choice([region for each in module.walk() for region in each.regions] or [None])
    if region is None:
        return
    block = random.choice(region.blocks or [Block()])
    match random.randrange(5):
        case 0 if region.parent is not module:
            region.parent.regions.remove(region)
        case 1 if block.region:
            block.detach()
        case 2:
            region.insert(Block(), random.choice([None, *region.blocks]))
        case 3:
            block.add_argument(random.choice(TYPES), op.id)
        case 4 if block.last and block.last.successors:
            block.last.set_successor(0, random.choice(region.blocks))


def _trace(outcome, random):
    stranger = Attempt(random.choice((None, "p0", "nobody")), "nothing", "hi.op", "applied")
    if not outcome.trace or random.randrange(4) == 0:
        _edit(outcome.trace, random, [stranger])
        return
    attempt, other = random.choice(outcome.trace), random.choice([stranger, *outcome.trace])
    values = [each for group in attempt.adaptor for each in group] + attempt.operands
    values += [value for each in attempt.replacements for value in (each.old, *each.new)]
    values.append(TracedValue("nothing", 7, "i1"))
    match random.randrange(7):
        case 0:
            field = random.choice(Attempt.__struct_fields__)
            setattr(attempt, field, deepcopy(getattr(other, field)))
        case 1:
            attempt.result = random.choice(("no-match", "failed", "applied"))
        case 2:
            _edit(attempt.adaptor, random, [[], values[:1], values[-2:]])
        case 3:
            groups = [attempt.operands, *attempt.adaptor, *(r.new for r in attempt.replacements)]
            _edit(random.choice(groups), random, deepcopy(values))
        case 4:
            _edit(attempt.replacements, random, other.replacements)
        case 5:
            random.choice(values).inputs = random.choice((None, [], deepcopy(values[:2])))
        case 6:
            field = random.choice(("id", "index", "type", "argument"))
            setattr(random.choice(values), field, getattr(random.choice(values), field))


def _events(outcome, random):
    like = random.choice([Event("erased", "nothing", "nobody"), *outcome.events])
    name = random.choice((like.name, "nobody"))
    kind = random.choice((like.kind, random.choice(get_args(EventKind))))
    _edit(outcome.events, random, [Event(kind, like.op, name)])


def _field(outcome, random):
    ids = [None, [], ["nothing"], [attempt.op for attempt in outcome.trace]]
    options = {
        "status": get_args(Status),
        "failure": (None, *get_args(FailureClass)),
        "ir": (None,),
        "faulty_op": (None, "nothing"),
        "legalizable": ids,
        "unlegalized": ids,
        **dict.fromkeys(("changed", "all_erased"), (None, True, False)),
    }
    field = random.choice([*options, "status"])
    setattr(outcome, field, random.choice(options[field]))
