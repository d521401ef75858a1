"""The test ops that a case uses, cut from the source that the MLIR adapter is built from."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from conformance.export.cpp.source import SHARED, Lines, block, camel_case
from refmodel import dialect
from refmodel.case import Case
from refmodel.dialect.folders import DECLINES_CONSTANTS
from refmodel.ir.core import Operation
from refmodel.patterns.language import Create, CreateOrFold, Modify

NAMED = """\
#define NAMED(name) using %(base)s::%(base)s; \\
  static StringRef getOperationName() { return name; } \\
  static ArrayRef<StringRef> getAttributeNames() { return {}; }"""

MATERIALIZE_CONSTANT = """\
Operation *materializeConstant(OpBuilder &builder, Attribute value, Type result,
                               Location loc) override {
  return buildConstant(builder, getNamespace(), value, result, loc);
}"""

CLASS_OF_KIND = {
    kind: name
    for name, code in SHARED.items()
    for kinds in re.findall(r"KINDS\((.*)\)", code)
    for kind in re.findall(r"\w+", kinds)
}


class Dialects:
    """A class for each op that the case has or may create, except those of `unregistered` kinds."""

    def __init__(self, case: Case, module: Operation, unregistered: Collection[str]) -> None:
        steps = [step for pattern in case.patterns for step in pattern.steps]
        ops = module.walk()
        names = {op.name for op in ops}
        names.update(step.name for step in steps if isinstance(step, Create | CreateOrFold))
        self.uses_func = any(dialect.dialect_of(name) == "func" for name in names)
        names.update(_constants(names))
        kinds = {name: dialect.kind_of(name) for name in sorted(names)}
        self.ops = {name: kind for name, kind in kinds.items() if kind and kind not in unregistered}
        self.names = sorted({dialect.dialect_of(name) for name in self.ops})
        self.has_properties = (
            any(op.properties for op in ops)
            or any(step.properties for step in steps if isinstance(step, Create | Modify))
            or any(step.sync_function_type for step in steps if isinstance(step, Modify))
            or not {"const", "cond_br", "kernel"}.isdisjoint(self.ops.values())
        )
        self.base = "TestOp" if self.has_properties else "Op"

    def classes(self) -> list[str]:
        test_dialects = [f"{camel_case(name)}Dialect" for name in self.names]
        return test_dialects + ["func::FuncDialect"] * self.uses_func

    def definitions(self) -> Iterator[Lines]:
        if self.ops:
            yield [NAMED % {"base": self.base}]
        yield from map(self._op, self.ops)
        yield from map(self._dialect, self.names)

    def _op(self, name: str) -> Lines:
        shared_name = CLASS_OF_KIND[self.ops[name]]
        code = SHARED[shared_name].replace(shared_name, camel_case(name))
        code = re.sub(r"KINDS\(.*\)", f'NAMED("{name}")', code).replace("TestOp", self.base)
        if not self.has_properties:  # Then the op's own verifier has nothing to check.
            code = re.sub(r"(?s)  LogicalResult verify\(\).*?\n  }\n", "", code)
        # The list of traits was aligned for the names that were just replaced.
        head, brace, members = code.partition("{")
        return [re.sub(r"\n +", "\n    ", head) + brace + members]

    def _dialect(self, name: str) -> Lines:
        cpp_name = f"{camel_case(name)}Dialect"
        ops = ", ".join(camel_case(op) for op in self.ops if dialect.dialect_of(op) == name)
        base = f'Dialect("{name}", owner, TypeID::get<{cpp_name}>())'
        body = [f"addOperations<{ops}>();", "allowUnknownOperations();"]
        if f"{name}.barrier_scope" in self.ops:
            body.append("addInterfaces<KeepsConstants>();")
        members = [
            f'static StringRef getDialectNamespace() {{ return "{name}"; }}',
            *block(f"{cpp_name}(MLIRContext *owner) : {base}", body),
        ]
        if f"{name}.const" in self.ops and name != DECLINES_CONSTANTS:
            members += MATERIALIZE_CONSTANT.splitlines()
        return block(f"struct {cpp_name} : Dialect", members, ";")


def _constants(names: set[str]) -> list[str]:
    """The constants that folding may build: one for the dialect of each op that adds."""
    folds = any(dialect.kind_of(name) == "const" for name in names)
    adders = (name for name in names if dialect.kind_of(name) in dialect.ADDERS)
    return [f"{dialect.dialect_of(name)}.const" for name in adders if folds]
