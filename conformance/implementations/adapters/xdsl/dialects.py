"""The test dialects in xDSL's terms. What xDSL has no trait for is left unchecked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

from xdsl import traits
from xdsl.context import Context
from xdsl.dialect_interfaces.constant_materialization import ConstantMaterializationInterface
from xdsl.dialects import builtin, func
from xdsl.ir import Attribute, BlockArgument, Dialect, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.parser import Parser
from xdsl.utils.exceptions import VerifyException

from refmodel import dialect
from refmodel.dialect.folders import DECLINES_CONSTANTS
from refmodel.ir.traits import CAST, Traits
from refmodel.outcome import Attempt

FOLDS: ContextVar[list[Attempt]] = ContextVar("FOLDS")
"""The trace of the current run. xDSL hands a folder nothing but its op."""


@lru_cache(maxsize=4096)
def attribute(text: str) -> Attribute:
    """An attribute or a type."""
    return Parser(CONTEXT, text).parse_attribute()


def location(id: str) -> builtin.LocationAttr:
    return builtin.NameLoc(builtin.StringAttr(id), builtin.NoneAttr())


def id_of(part: Operation | BlockArgument) -> str:
    return part.location.desc.data if isinstance(part.location, builtin.NameLoc) else ""


def name_of(op: Operation) -> str:
    return op.op_name.data if isinstance(op, builtin.UnregisteredOp) else op.name


class AnyPropertiesOp(Operation):
    """Not an IRDL op, since those refuse the properties that they do not list."""

    shape: ClassVar[Traits]

    def verify_(self) -> None:
        for part in ("operands", "results", "regions", "successors"):
            if getattr(self.shape, part) not in (None, len(getattr(self, part))):
                raise VerifyException(f"expected {getattr(self.shape, part)} {part}")
        for trait in self.traits:
            trait.verify(self)


class HoldsInteger(traits.HasFolder):
    @classmethod
    def fold(cls, op: Operation) -> Sequence[Attribute]:
        return [op.properties["value"]]

    def verify(self, op: Operation) -> None:
        value: Any = op.properties.get("value")
        if not isinstance(value, builtin.IntegerAttr) or value.type != builtin.i32:
            raise VerifyException("requires the i32 property 'value'")


class MatchesFunctionType(traits.OpTrait):
    def verify(self, op: Operation) -> None:
        declared = op.properties.get("function_type")
        if declared is None or not op.regions or (entry := op.regions[0].first_block) is None:
            return
        if not isinstance(declared, builtin.FunctionType) or (
            declared.inputs.data != tuple(entry.arg_types)
        ):
            raise VerifyException("entry block arguments must match 'function_type'")


class FoldsSum(traits.HasFolder):
    @classmethod
    def fold(cls, op: Operation) -> Sequence[SSAValue | Attribute] | None:
        left, (a, b) = op.operands[0], _constants(op)
        folded: SSAValue | Attribute
        if a is not None and b is not None:
            folded = attribute(dialect.integer(a + b))
        elif b == 0 and left.type == op.results[0].type and left.owner is not op:
            folded = left
        else:
            return None
        FOLDS.get().append(Attempt(None, id_of(op), op.name, "applied"))
        return [folded]


def _constants(op: Operation) -> list[int | None]:
    owners = (operand.owner for operand in op.operands)
    return [
        _integer(owner) if isinstance(owner, AnyPropertiesOp) and owner.shape.constant else None
        for owner in owners
    ]


def _integer(constant: Operation) -> int:
    value = constant.properties["value"]
    assert isinstance(value, builtin.IntegerAttr)
    return value.value.data


def missing_folds(module: Operation) -> Iterator[str]:
    """The folds that the IR still calls for, and that xDSL has no means to do."""
    for op in module.walk():
        if dialect.kind_of(op.name) == "add":
            a, b = _constants(op)
            if a is not None and b is None:
                yield "an xDSL folder may not change its op in place"
        elif op.name == CAST:
            after_cast = any(isinstance(each.owner, type(op)) for each in op.operands)
            if after_cast or op.operand_types == op.result_types:
                yield "xDSL's cast has no folder"


@dataclass
class BuildsConstants(ConstantMaterializationInterface):
    prefix: str

    def materialize_constant(self, value: Attribute, type: Attribute) -> Operation | None:
        if self.prefix == DECLINES_CONSTANTS:
            return None
        constant = CONTEXT.get_op(f"{self.prefix}.const")
        return constant.create(result_types=[type], properties={"value": value})


def _op_class(prefix: str, kind: str) -> type[Operation]:
    shape = dialect.KINDS[kind]
    candidates = {
        traits.IsolatedFromAbove(): shape.isolated,
        traits.NoTerminator(): shape.graph,
        traits.IsTerminator(): shape.terminator,
        traits.NoMemoryEffect(): shape.pure,
        traits.RecursiveMemoryEffect(): shape.recursive_effects,
        traits.ConstantLike(): shape.constant,
        HoldsInteger(): kind == "const",
        FoldsSum(): kind == "add",
        MatchesFunctionType(): kind == "func",
    }
    own = traits_def(*(trait for trait, applies in candidates.items() if applies))
    fields = {"name": f"{prefix}.{kind}", "shape": shape, "traits": own}
    return type(f"{prefix}_{kind}", (AnyPropertiesOp,), fields)


def _context() -> Context:
    context = Context(allow_unregistered=True)
    context.load_dialect(builtin.Builtin)
    context.load_dialect(func.Func)
    for prefix in dialect.DIALECTS:
        ops = [_op_class(prefix, kind) for kind in dialect.KINDS]
        context.load_dialect(Dialect(prefix, ops, [], [BuildsConstants(prefix)]))
    return context


CONTEXT = _context()
