"""A case's pattern as the code of an xDSL pattern: each step is one call of xDSL's rewriter."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from conformance.implementations.adapters.xdsl.references import References
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

STEPS = (
    *("create", "create_or_fold", "insert", "clone", "erase", "modify", "fail"),
    *("replace", "replace_uses", "replace_uses_if", "replace_uses_except"),
    *("create_block", "inline_block", "inline_region"),
)
"""xDSL's rewriter has no call that moves an op, erases operands, clones a region, or moves, splits
or erases a block."""

Lines = Iterator[str]


def pattern_class(name: str, pattern: lang.Pattern, old_names: bool) -> str:
    lines = [f"class {name}(Rule):", f"    name, root = {pattern.name!r}, {pattern.root!r}"]
    if pattern.guards:
        guards = " and ".join(map(References().guard, pattern.guards))
        lines += ["", "    def matches(self, root):", f"        return {guards}"]
    if pattern.steps:
        lines += ["", "    def rewrite(self, root, rewriter):"]
        lines += (f"        {line}" for line in Steps(pattern, old_names).lines())
    return "\n".join(lines)


class Steps:
    def __init__(self, pattern: lang.Pattern, old_names: bool) -> None:
        self.pattern = pattern
        self.suffix = "_op" if old_names else ""
        self.find = References()
        self.index = 0
        self.detached: list[str] = []

    def lines(self) -> Lines:
        if ref.Adaptor() in ref.nodes_in(self.pattern.steps):
            self.find.defined.add("adaptor")
            yield "adaptor = list(root.operands)"
        for index, step in enumerate(self.pattern.steps):
            self.index = index
            if isinstance(step, lang.Fail):
                break
            yield from getattr(self, step.tag())(step)
            self.find.defined.add(f"{step.defines}{self.index}")
        for op in self.detached:
            yield f"{op}.drop_all_references()"
        if lang.Fail() in self.pattern.steps:
            yield "return False"

    @property
    def new_id(self) -> str:
        step = f"{self.pattern.name}.{self.index}"
        return f"id_of(root), {step!r}"

    def create(self, step: lang.Create) -> Lines:
        like = self.find.op(step.like) if step.like else ""
        successors = self.find.blocks(step.successors)
        yield from self._build(
            step,
            attributes=_entries(like and f"attributes_of({like})", step.attributes),
            properties=_entries(like and f"{like}.properties", step.properties),
            successors=f"{like}.successors" if like and not step.successors else successors,
            regions=f"[{', '.join(['Region()'] * step.regions)}]",
        )
        if step.detached:
            self.detached.append(f"op{self.index}")
        else:
            yield from self._insert(f"op{self.index}", step.at)

    def create_or_fold(self, step: lang.CreateOrFold) -> Lines:
        yield from self._build(step)
        yield from self._go_to(step.at)
        yield f"values{self.index} = Folder(CONTEXT).insert_with_fold(op{self.index}, rewriter)"

    def _build(self, step: lang.Create | lang.CreateOrFold, **more: str) -> Lines:
        fields = {
            "operands": self.find.values(step.operands),
            "result_types": self.find.types(step.types),
            **more,
            "location": f"location({self.new_id})",
        }
        yield f"op{self.index} = CONTEXT.get_op({step.name!r}).create("
        yield from (
            f"    {name}={code}," for name, code in fields.items() if code not in ("", "[]")
        )
        yield ")"

    def insert(self, step: lang.Insert) -> Lines:
        op = self.find.op(step.op)
        self.detached = [each for each in self.detached if each != op]
        yield from self._insert(op, step.at)

    def _insert(self, op: str, at: ref.Place) -> Lines:
        if ref.Here() in ref.nodes_in(self.pattern.steps):
            yield from self._go_to(at)
            yield f"rewriter.insert{self.suffix}({op})"
        else:
            yield f"rewriter.insert{self.suffix}({op}, {self.find.place(at)})"

    def _go_to(self, at: ref.Place) -> Lines:
        if at != ref.Here():
            yield f"rewriter.insertion_point = {self.find.place(at)}"

    def clone(self, step: lang.Clone) -> Lines:
        yield f"op{self.index} = copy_of({self.find.op(step.op)}, {self.new_id})"
        yield from self._insert(f"op{self.index}", step.at)

    def replace(self, step: lang.Replace) -> Lines:
        op, values = self.find.op(step.op), self.find.values(step.values)
        yield f"rewriter.replace{self.suffix}({op}, [], {values})"

    def replace_uses(self, step: lang.ReplaceUses) -> Lines:
        yield f"rewriter.replace_all_uses_with({self._old_and_new(step)})"

    def replace_uses_if(self, step: lang.ReplaceUsesIf) -> Lines:
        chosen = f"lambda use: name_of(use.operation) in {list(step.users)!r}"
        yield f"rewriter.replace_uses_with_if({self._old_and_new(step)}, {chosen})"

    def replace_uses_except(self, step: lang.ReplaceUsesExcept) -> Lines:
        yield f"spared = {self.find.op(step.op)}"
        chosen = "lambda use: use.operation is not spared"
        yield f"rewriter.replace_uses_with_if({self._old_and_new(step)}, {chosen})"

    def _old_and_new(
        self, step: lang.ReplaceUses | lang.ReplaceUsesIf | lang.ReplaceUsesExcept
    ) -> str:
        return f"{self.find.first([step.value])}, {self.find.first(step.values)}"

    def erase(self, step: lang.Erase) -> Lines:
        yield f"rewriter.erase{self.suffix}({self.find.op(step.op)})"

    def modify(self, step: lang.Modify) -> Lines:
        yield f"op = {self.find.op(step.op)}"
        if step.operands is not None:
            yield f"op.operands = {self.find.values(step.operands)}"
        if step.successors is not None:
            yield f"op.successors = {self.find.blocks(step.successors)}"
        for field, changes in ("attributes", step.attributes), ("properties", step.properties):
            if changes:
                yield f"op.{field} = {_entries(f'op.{field}', changes)}"
        if step.sync_function_type:
            yield "inputs = op.regions[0].blocks[0].arg_types"
            yield "op.properties['function_type'] = builtin.FunctionType.from_lists(inputs, [])"
        if not step.cancel:
            yield "rewriter.notify_op_modified(op)"

    def create_block(self, step: lang.CreateBlock) -> Lines:
        at = self._destination(step.op, step.region, step.before)
        at = "BlockInsertPoint.at_end(Region())" if step.detached else at
        yield f"block{self.index} = rewriter.create_block({at}, {self.find.types(step.types)})"
        if step.types:
            yield f"for argument in block{self.index}.args:"
            yield f"    argument.location = location({self.new_id})"

    def inline_block(self, step: lang.InlineBlock) -> Lines:
        block, at = self.find.block(step.block), self.find.place(step.at)
        yield f"rewriter.inline_block({block}, {at}, {self.find.values(step.arguments)})"

    def inline_region(self, step: lang.InlineRegion) -> Lines:
        at = self._destination(step.into, step.into_region, step.before)
        yield f"rewriter.inline_region({self.find.region(step.op, step.region)}, {at})"

    def _destination(self, op: ref.OpRef, region: int, before: ref.BlockRef | None) -> str:
        if before is None:
            return f"BlockInsertPoint.at_end({self.find.region(op, region)})"
        return f"BlockInsertPoint.before({self.find.block(before)})"


def _entries(old: str, changes: Mapping[str, str | None]) -> str:
    return f"changed({old or '{}'}, {dict(changes)!r})" if changes else old
