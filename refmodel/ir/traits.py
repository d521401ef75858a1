"""What the IR knows of an op from its name. Dialects register their ops here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from refmodel.ir.core import Attributes, Block, Operation, Use, Value

MODULE = "builtin.module"
CAST = "builtin.unrealized_conversion_cast"
FUNC = "func.func"


@dataclass(frozen=True, slots=True)
class Traits:
    registered: bool = True
    isolated: bool = False
    keeps_constants: bool = False  # Its dialect's `shouldMaterializeInto` accepts its regions.
    graph: bool = False  # Its regions are graph regions: one block, which needs no terminator.
    terminator: bool = False
    branch: bool = False  # BranchOpInterface: `forwarded` says what each successor gets.
    produces: int = 0  # How many of its successor's first arguments a branch makes itself.
    refuses: tuple[str, ...] = ()  # The types that a branch cannot pass.
    function: bool = False  # FunctionOpInterface: it has a `function_type`.
    pure: bool = False
    recursive_effects: bool = False  # It has the effects of the ops within it, and no others.
    constant: bool = False
    # The counts that it must have. None allows any.
    operands: int | None = None
    results: int | None = None
    regions: int | None = 0
    successors: int | None = 0
    check: Callable[[Operation], Iterator[str]] | None = None  # The op's own verifier.

    @property
    def is_barrier(self) -> bool:
        """Whether MLIR promises that hoisting takes no constant out of its regions."""
        return self.isolated or self.keeps_constants


UNREGISTERED = Traits(registered=False, regions=None, successors=None)
TRAITS: dict[str, Traits] = {}


def traits(op: Operation) -> Traits:
    return TRAITS.get(op.name, UNREGISTERED)


def inherent(op: Operation, name: str) -> str | None:
    return op.properties.get(name, op.attributes.get(name))


def segments(op: Operation) -> list[int]:
    """How many operands of a branch are its condition, then how many go to each successor."""
    if len(op.successors) == 1:
        return [0, len(op.operands)]
    sizes = op.attributes["segments"].removeprefix("array<i32:").removesuffix(">")
    return [int(size) for size in sizes.split(",")]


def segments_attribute(sizes: list[int]) -> Attributes:
    return {"segments": f"array<i32: {', '.join(map(str, sizes))}>"}


def forwarded(op: Operation, successor: int) -> range:
    """The positions of the operands that a branch passes to one successor."""
    sizes = segments(op)
    start = sum(sizes[: successor + 1])
    return range(start, start + sizes[successor + 1])


def passing(op: Operation, successor: int, argument: int) -> int | None:
    """The position of the operand that goes to a successor's argument, if the op names one."""
    position = argument - traits(op).produces
    return forwarded(op, successor)[position] if traits(op).branch and position >= 0 else None


def edges_to(block: Block) -> list[Use]:
    return list(reversed(block.uses))


def passed_to(argument: Value) -> list[Value | None]:
    """What each edge passes to a block argument. None if it is produced, or the op is no branch."""
    assert argument.block is not None
    positions = ((op, passing(op, edge, argument.index)) for op, edge in edges_to(argument.block))
    return [None if position is None else op.operands[position] for op, position in positions]


def splice(edge: Use, at: int, count: int, new: Sequence[Value]) -> None:
    """Put `new` in place of `count` of an edge's operands, from position `at` in the branch on."""
    branch, successor = edge
    if len(branch.successors) > 1:
        sizes = segments(branch)
        sizes[successor + 1] += len(new) - count
        branch.attributes = branch.attributes | segments_attribute(sizes)
    branch.set_operands([*new, *branch.operands[at + count :]], start=at)
