"""How a guard or a step names ops, blocks, values, types and places.

References are resolved when their guard or step runs. One that names nothing makes a guard false;
in a step it is misuse. Values and types resolve to a list of *groups*: one value to a group, unless
a 1:N conversion put several or none there. Most steps flatten the groups.
"""

from __future__ import annotations

import re

import msgspec


def _snake_case(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", name).lower()


class Data(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A part of a case. In JSON, a field is left out when it has its default."""


class Node(Data, frozen=True, tag_field="kind", tag=_snake_case):
    """A reference, guard or step. In JSON, `kind` is the class's name in snake case."""

    @classmethod
    def tag(cls) -> str:
        return str(cls.__struct_config__.tag)


def nodes_in(part: object) -> list[Node]:
    """Every reference, guard and step in a part of a pattern, at any depth, itself included."""
    nodes, pending = [], [part]
    while pending:
        if isinstance(part := pending.pop(), Node):
            nodes.append(part)
            pending += msgspec.structs.astuple(part)[::-1]
        elif isinstance(part, tuple):
            pending += part[::-1]
    return nodes


class Root(Node, frozen=True):
    """The op being matched."""


ROOT = Root()


class Created(Node, frozen=True):
    """The op that an earlier step defined. Steps count from 0."""

    step: int


class Definer(Node, frozen=True):
    """The op that defines the first of some values."""

    values: Values


class User(Node, frozen=True):
    """The one op that uses the results of `op`. Nothing, if several ops or none do."""

    op: OpRef = ROOT


class Parent(Node, frozen=True):
    """The op whose region holds `op`."""

    op: OpRef = ROOT


class Last(Node, frozen=True):
    """The last op of a block, which is usually its terminator."""

    block: BlockRef


OpRef = Root | Created | Definer | User | Parent | Last


class CreatedBlock(Node, frozen=True):
    """The block that an earlier step defined."""

    step: int


class BlockOf(Node, frozen=True):
    """The block that holds `op`."""

    op: OpRef = ROOT


class Body(Node, frozen=True):
    """A block in a region of `op`."""

    op: OpRef = ROOT
    region: int = 0
    index: int = 0


class Successor(Node, frozen=True):
    """A successor of `op`."""

    op: OpRef = ROOT
    index: int = 0


BlockRef = CreatedBlock | BlockOf | Body | Successor


class Operands(Node, frozen=True):
    """The operands of `op`, as they stand in the IR."""

    op: OpRef = ROOT


class Adaptor(Node, frozen=True):
    """The adaptor's values, a group for each operand of the root. In greedy, the operands."""


class Results(Node, frozen=True):
    """The results of `op`."""

    op: OpRef = ROOT


class Arguments(Node, frozen=True):
    """The arguments of a block."""

    block: BlockRef


class Pick(Node, frozen=True):
    """One group out of several."""

    values: Values
    index: int = 0


class Member(Node, frozen=True):
    """One value out of several, whatever their groups: a part of a value that became N."""

    values: Values
    index: int = 0


class Group(Node, frozen=True):
    """Any number of values as one group."""

    values: tuple[Values, ...] = ()


class Regroup(Node, frozen=True):
    """Values cut into groups of the sizes of the groups of `like`. The totals must agree."""

    values: Values
    like: Types


class Produced(Node, frozen=True):
    """The values that an earlier step defined."""

    step: int


Values = Operands | Adaptor | Results | Arguments | Pick | Member | Group | Regroup | Produced
StepRef = Created | CreatedBlock | Produced


class TypesOf(Node, frozen=True):
    """The types of some values, in the same groups."""

    values: Values


class Converted(Node, frozen=True):
    """For each value, the types that the case's converter gives it. Nothing, if a rule fails."""

    values: Values


Types = str | TypesOf | Converted
"""A string is one type, as MLIR spells it."""


class Before(Node, frozen=True):
    """The place just before `op`."""

    op: OpRef = ROOT


class After(Node, frozen=True):
    """The place just after `op`."""

    op: OpRef = ROOT


class Start(Node, frozen=True):
    """The start of a block."""

    block: BlockRef


class End(Node, frozen=True):
    """The end of a block."""

    block: BlockRef


class Here(Node, frozen=True):
    """The rewriter's own insertion point: before the root, then where a step last inserted an op,
    or at the end of a block that was just created. It outlives the op that it stands before.
    """


Place = Before | After | Start | End | Here
BEFORE_ROOT = Before()
