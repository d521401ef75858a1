"""Where a conversion's preconditions differ from the plain rewriter's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from refmodel.checks.preconditions import Checker
from refmodel.conversion.rewriter import ConversionRewriter, Signature
from refmodel.dialect import is_driver_cast
from refmodel.errors import MisuseError
from refmodel.ir.core import Block, Operation, Value, types_of
from refmodel.ir.traversal import reachable
from refmodel.ir.verifier import Verifier
from refmodel.patterns.language import Modify
from refmodel.patterns.matcher import Groups
from refmodel.rewriting.rewriter import UserFilter


class ConversionChecker(Checker):
    """One checker serves a whole conversion, as an erasure can be judged only at its end."""

    rewriter: ConversionRewriter

    def __init__(self, rewriter: ConversionRewriter) -> None:
        super().__init__(rewriter)
        self.complaints: dict[Value, str] = {}  # For each erased value, should it stay in use.
        self.replaced_at_once: set[Value] = set()

    @contextmanager
    def pattern_set_aside(self, roots: Sequence[Operation]) -> Iterator[None]:
        """Other patterns run, and then the checks of this one go on."""
        own = any(op in roots for op in self.root.ancestors())
        self.require(not own, "a pattern cannot have its own root legalized")
        ops = [op for root in roots for op in root.walk()]
        self.stay_in_region(op for op in ops if op not in roots)
        self.remapped([value for op in ops for value in op.operands], None)
        state = dict(vars(self))
        yield
        vars(self).update(state, legalized=True)

    def start(self, pattern: str, root: Operation) -> None:
        super().start(pattern, root)
        self.legalized = False

    def clone(self, op: Operation) -> None:
        super().clone(op)
        stale = any(self.rewriter.is_gone(each) or is_driver_cast(each) for each in op.walk())
        self.require(not stale, "the op holds half-converted IR")

    def remapped(self, values: Sequence[Value], user: Operation | None) -> None:
        """The driver may have to put a cast after each value."""
        resolve = self.rewriter.mapping.resolve
        placed = all(each.block for value in values for each in resolve([value]))
        self.require(placed, "the driver cannot cast a result of a detached op")

    def cancel(self, step: Modify) -> None:
        if not self.rewriter.can_roll_back:
            super().cancel(step)

    def replace_op_with_multiple(self, op: Operation, groups: Groups) -> None:
        super().replace_op_with_multiple(op, groups)
        for result in op.results:
            self.complaints.pop(result, None)

    def erase_op(self, op: Operation) -> None:
        self.replace_op_with_multiple(op, [[] for _ in op.results])
        for result in op.results:
            self.complaints[result] = self.say("an erased value stays in use")

    def unused(self, values: Iterable[Value], erased: list[Operation]) -> None:
        values = list(values)
        gone = [user for value in values for user in value.users() if self.rewriter.is_gone(user)]
        super().unused(values, erased + gone)

    def erase_last_to_first(self, block: Block) -> None:
        if not self.rewriter.can_roll_back:
            super().erase_last_to_first(block)

    def replace_uses(self, old: Value, new: Sequence[Value]) -> None:
        self.mutated = True
        mapping = self.rewriter.mapping
        again = old in mapping.replacements or old in self.replaced_at_once
        self.require(not again, "all uses of the value were already replaced")
        self.require(
            not is_driver_cast(old.defining_op), "a cast of the driver's must be left alone"
        )
        self.require(old not in self.behind(new), "a value cannot be replaced with itself")
        if not self.rewriter.can_roll_back:
            self.replaced_at_once.add(old)
            self.remapped(new, None)
        self.will_use(old.users())

    def replace_uses_step(self, old: Value, new: Sequence[Value]) -> None:
        self.replace_uses(old, new)
        definers = [value.defining_op for value in new if value.defining_op]
        spared = set(old.users()).intersection(reachable(definers, Operation.definers))
        self.require(not spared, "the replacement is computed from the value that it replaces")

    def replace_uses_if(self, old: Value, new: Sequence[Value], chosen: UserFilter) -> None:
        self.require(not self.rewriter.can_roll_back, "rollback mode replaces all uses or none")
        self.replace_uses(old, new)
        self.replaced_at_once.remove(old)

    def behind(self, values: Sequence[Value]) -> set[Value]:
        """The values, and all that they stand for through replacements and the driver's casts."""
        found: set[Value] = set()
        pending = list(values)
        while pending:
            if (value := pending.pop()) not in found:
                found.add(value)
                pending += self.rewriter.mapping.replacements.get(value, ())
                if (op := value.defining_op) and is_driver_cast(op):
                    pending += op.operands
        return found

    def convert_signature(self, block: Block, signature: Signature, converter: object) -> None:
        mutated = self.mutated
        self.change_block(block)
        self.mutated = mutated or signature.types != types_of(block.arguments)
        counted = len(signature.arguments) == len(block.arguments)
        self.require(counted, "one entry is needed for each argument")
        if signature.types != types_of(block.arguments):
            for argument, (_, values) in zip(block.arguments, signature.arguments, strict=True):
                own = any(value.owner is block for value in values)
                self.require(not own, "an argument cannot be remapped to one of its own block")
                self.replace_uses(argument, values)

    def never_inserted(self, op: Operation, applied: bool) -> None:
        super().never_inserted(op, applied or not self.rewriter.can_roll_back)

    def failure(self) -> None:
        """`allowPatternRollback` forbids this, though MLIR notices only with expensive checks."""
        if not self.rewriter.can_roll_back:
            rule = "without rollback, a pattern cannot change the IR and then fail"
            self.unchanged(rule)
            self.require(not self.legalized, rule)

    def changed_root(self) -> bool:
        """The conversion driver accepts only a call that names the root itself."""
        return self.touched_root

    def terminated(self, verifier: Verifier) -> None:
        """A conversion lets a later pattern finish a block, so only its result is judged."""

    def can_use(self, value: Value, user: Operation) -> None:
        if not is_driver_cast(user):  # The driver decides where its casts go.
            for current in self.rewriter.mapping.resolve([value]):
                super().can_use(current, user)

    def conversion_ended(self) -> None:
        """A cast that survived for an erased value shows that the value is still in use."""
        for why in self.rewriter.casts.unresolved.values():
            if why.original in self.complaints:
                raise MisuseError(self.complaints[why.original])
