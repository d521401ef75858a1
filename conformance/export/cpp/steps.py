"""A few lines of C++ for each kind of step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from conformance.export.cpp import segments
from conformance.export.cpp.references import Expressions
from conformance.export.cpp.source import Lines, block, listed, literal
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import UnresolvedError


class Step:
    """Has a method for each kind of step. The variables of step 2 are `op2`, `state2` and so on."""

    def __init__(self, index: int, find: Expressions, conversion: bool, release: int) -> None:
        self.n = index
        self.find = find
        self.conversion = conversion
        self.release = release

    def code(self, step: lang.Step) -> Lines | None:
        """None if the pattern ends here: the step is `fail`, or it can never run."""
        if isinstance(step, lang.Fail) or (step.conversion_only and not self.conversion):
            return None
        try:
            return list(getattr(self, step.tag())(step))
        except UnresolvedError:
            return None

    def _declare(self, type: str, stem: str) -> str:
        self.find.made.add(f"{stem}{self.n}")
        return f"{type} *{stem}{self.n}"

    def create(self, step: lang.Create) -> Iterator[str]:
        find, state = self.find, f"state{self.n}"
        like = find.viewed(step.like) if step.like else None
        yield f"OperationState {state}(loc, {literal(step.name)});"
        yield from (f"{state}.addOperands({find.values([each])});" for each in step.operands)
        yield from (f"{state}.addTypes({find.types([each])});" for each in step.types)
        yield from (f"{state}.addSuccessors({find.block(each)});" for each in step.successors)
        yield from [f"{state}.addRegion();"] * step.regions
        if like:
            yield f"{state}.attributes = {like}->getDiscardableAttrDictionary();"
            if not step.successors:
                yield f"{state}.addSuccessors({like}->getSuccessors());"
        yield from _updates(f"{state}.attributes", step.attributes)
        if step.properties:
            properties = f"properties{self.n}"
            yield f"NamedAttrList {properties}{f' = propertiesOf({like})' if like else ''};"
            yield from _updates(properties, step.properties)
            yield f"{state}.propertiesAttr = {properties}.getDictionary(context);"
        elif like:
            yield f"{state}.propertiesAttr = {like}->getPropertiesAsAttribute();"
        if step.detached:
            find.detached.append(f"op{self.n}")
            yield f"{self._declare('Operation', 'op')} = Operation::create({state});"
        else:
            yield from self._move_to(step.at)
            yield f"{self._declare('Operation', 'op')} = rewriter.create({state});"
        if segments.has_segments(step.name):
            yield f"swapSegments(op{self.n});"

    def create_or_fold(self, step: lang.CreateOrFold) -> Iterator[str]:
        state, operands = f"state{self.n}", self.find.values(step.operands)
        parts = f"{literal(step.name)}, {operands}, {self.find.types(step.types)}"
        yield f"OperationState {state}(loc, {parts});"
        yield from self._move_to(step.at)
        yield self._declare_values()
        yield f"rewriter.createOrFold<NamedLater>(values{self.n}, loc, {state});"

    def _declare_values(self) -> str:
        self.find.made.add(f"values{self.n}")
        return f"SmallVector<Value> values{self.n};"

    def insert(self, step: lang.Insert) -> Iterator[str]:
        op = self.find.op(step.op)
        yield from self._move_to(step.at)
        yield f"rewriter.insert({op});"
        self.find.detached = [each for each in self.find.detached if each != op]

    def clone(self, step: lang.Clone) -> Iterator[str]:
        yield from self._move_to(step.at)
        original = self.find.op(step.op)
        yield f"{self._declare('Operation', 'op')} = rewriter.clone(*{original});"

    def _move_to(self, place: ref.Place) -> Iterator[str]:
        if isinstance(place, ref.Before):
            yield f"rewriter.setInsertionPoint({self.find.op(place.op)});"
        elif place != ref.Here():
            yield f"rewriter.setInsertionPoint({self.find.place(place)});"

    def _copied(self, values: tuple[ref.Values, ...]) -> str:
        """A range of operands or arguments is copied, as it may change while it is read."""
        code = self.find.values(values)
        return f"join({{{code}}})" if code.endswith(("Operands()", "Arguments()")) else code

    def replace(self, step: lang.Replace) -> Iterator[str]:
        yield f"rewriter.replaceOp({self.find.op(step.op)}, {self._copied(step.values)});"

    def replace_with_multiple(self, step: lang.ReplaceWithMultiple) -> Iterator[str]:
        groups = f"groups{self.n}"
        yield f"SmallVector<SmallVector<Value>> {groups};"
        for each in step.values:
            if isinstance(each, ref.Pick | ref.Member | ref.Group):
                yield f"{groups}.emplace_back(ValueRange({self.find.values([each])}));"
            else:
                yield f"{groups}.append({self.find.groups(each)});"
        ranges = f"SmallVector<ValueRange>({groups}.begin(), {groups}.end())"
        yield f"rewriter.replaceOpWithMultiple({self.find.op(step.op)}, {ranges});"

    def replace_uses(self, step: lang.ReplaceUses) -> Iterator[str]:
        values = f"ValueRange({self.find.values(step.values)})"
        new = values if self.conversion else f"{values}.front()"
        yield f"rewriter.replaceAllUsesWith({self.find.first(step.value)}, {new});"

    def replace_uses_if(self, step: lang.ReplaceUsesIf) -> Iterator[str]:
        values = f"ValueRange({self.find.values(step.values)})"
        new = values if self.conversion else f"{values}.front()"
        name = "use.getOwner()->getName().getStringRef()"
        chosen = " || ".join(f"{name} == {literal(each)}" for each in step.users) or "false"
        head = (
            f"rewriter.replaceUsesWithIf({self.find.first(step.value)}, {new}, [](OpOperand &use)"
        )
        yield from block(head, [f"return {chosen};"], ");")

    def replace_uses_except(self, step: lang.ReplaceUsesExcept) -> Iterator[str]:
        old, new = self.find.first(step.value), f"ValueRange({self.find.values(step.values)})"
        yield f"rewriter.replaceAllUsesExcept({old}, {new}.front(), {self.find.op(step.op)});"

    def erase(self, step: lang.Erase) -> Iterator[str]:
        yield f"rewriter.eraseOp({self.find.op(step.op)});"

    def erase_operands(self, step: lang.EraseOperands) -> Iterator[str]:
        op, chosen = self.find.op(step.op), f"chosen{self.n}"
        yield f"BitVector {chosen}({op}->getNumOperands());"
        yield from (f"{chosen}.set({index});" for index in step.indices)
        yield f"rewriter.eraseOperands({op}, {chosen});"

    def modify(self, step: lang.Modify) -> Iterator[str]:
        op = self.find.op(step.op)
        if not op.isidentifier():
            yield f"Operation *op{self.n} = {op};"
            op = f"op{self.n}"
        if step.successors:
            yield f"Block *successors{self.n}[] = {listed(map(self.find.block, step.successors))};"
        yield f"rewriter.startOpModification({op});"
        if step.operands is not None:
            yield f"{op}->setOperands({self._copied(step.operands)});"
        for index in range(len(step.successors or ())):
            yield f"{op}->setSuccessor(successors{self.n}[{index}], {index});"
        changed = {*step.attributes, *step.properties}
        swap = [] if changed.isdisjoint(segments.NAMES) else [f"swapSegments({op});"]
        yield from swap
        for name, text in step.attributes.items():
            if text is None:
                yield f"{op}->removeDiscardableAttr({literal(name)});"
            else:
                yield f"{op}->setDiscardableAttr({literal(name)}, attr({literal(text)}));"
        if step.properties or step.sync_function_type:
            yield from self._modify_properties(op, step)
        yield from swap
        yield f"rewriter.{'cancel' if step.cancel else 'finalize'}OpModification({op});"

    def _modify_properties(self, op: str, step: lang.Modify) -> Iterator[str]:
        properties = f"properties{self.n}"
        yield f"NamedAttrList {properties} = propertiesOf({op});"
        yield from _updates(properties, step.properties)
        if step.sync_function_type:
            inputs = f"{op}->getRegion(0).getArgumentTypes()"
            yield f"Type type{self.n} = rewriter.getFunctionType({inputs}, {{}});"
            yield f'{properties}.set("function_type", TypeAttr::get(type{self.n}));'
        yield f"setProperties({op}, {properties});"

    def move_op(self, step: lang.MoveOp) -> Iterator[str]:
        op = self.find.op(step.op)
        if isinstance(step.to, ref.After):
            yield f"rewriter.moveOpAfter({op}, {self.find.op(step.to.op)});"
        else:
            yield f"rewriter.moveOpBefore({op}, {self.find.place(step.to)});"

    def create_block(self, step: lang.CreateBlock) -> Iterator[str]:
        n = self.n
        if step.detached:
            yield f"Region &spare{n} = *new Region; // The driver's log may outlive the pattern."
            region, before = f"spare{n}", f"spare{n}.end()"
        else:
            region, before = self._destination(step.op, step.region, step.before)
        arguments = ""
        if step.types:
            yield f"SmallVector<Type> types{n}(TypeRange({self.find.types(step.types)}));"
            arguments = f", types{n}, SmallVector<Location>(types{n}.size(), loc)"
        yield self._new_block(f"createBlock(&{region}, {before}{arguments})")

    def _new_block(self, call: str) -> str:
        return f"{self._declare('Block', 'block')} = rewriter.{call};"

    def erase_block(self, step: lang.EraseBlock) -> Iterator[str]:
        yield f"rewriter.eraseBlock({self.find.block(step.block)});"

    def split_block(self, step: lang.SplitBlock) -> Iterator[str]:
        yield self._new_block(f"splitBlock({self.find.place(step.at)})")

    def inline_block(self, step: lang.InlineBlock) -> Iterator[str]:
        source, at = self.find.block(step.block), self.find.place(step.at)
        yield f"rewriter.inlineBlockBefore({source}, {at}, {self._copied(step.arguments)});"

    def move_block(self, step: lang.MoveBlock) -> Iterator[str]:
        moved, before = self.find.block(step.block), self.find.block(step.before)
        yield f"rewriter.moveBlockBefore({moved}, {before});"

    def inline_region(self, step: lang.InlineRegion) -> Iterator[str]:
        source = self.find.region(step.op, step.region)
        region, before = self._destination(step.into, step.into_region, step.before)
        yield f"rewriter.inlineRegionBefore({source}, {region}, {before});"

    def clone_region(self, step: lang.CloneRegion) -> Iterator[str]:
        source = self.find.region(step.op, step.region)
        region, before = self._destination(step.into, step.into_region, step.before)
        yield f"rewriter.cloneRegionBefore({source}, {region}, {before});"

    def _destination(
        self, op: ref.OpRef, index: int, before: ref.BlockRef | None
    ) -> tuple[str, str]:
        if before is None:
            region = self.find.region(op, index)
            return region, f"{region}.end()"
        found = self.find.block(before)
        return f"*{found}->getParent()", f"{found}->getIterator()"

    def convert_signature(self, step: lang.ConvertSignature) -> Iterator[str]:
        signature = f"signature{self.n}"
        yield f"TypeConverter::SignatureConversion {signature}({len(step.arguments)});"
        for index, argument in enumerate(step.arguments):
            if isinstance(argument, lang.Retype):
                yield from self._add_inputs(f"{index}, ", argument.types)
            else:
                yield from self._remap(index, argument.values)
        yield from self._add_inputs("", step.append)
        arguments = f"{self.find.block(step.block)}, {signature}, getTypeConverter()"
        yield self._new_block(f"applySignatureConversion({arguments})")

    def _add_inputs(self, position: str, types: tuple[ref.Types, ...]) -> Iterator[str]:
        literals = [f"type({literal(each)})" for each in types if isinstance(each, str)]
        if len(literals) < len(types):
            found = f"llvm::to_vector(TypeRange({self.find.types(types)}))"
            yield f"if (auto types = {found}; !types.empty())"
            yield f"  signature{self.n}.addInputs({position}types);"
        elif types:
            yield f"signature{self.n}.addInputs({position}{listed(literals)});"

    def _remap(self, index: int, values: tuple[ref.Values, ...]) -> Iterator[str]:
        found = f"llvm::to_vector(ValueRange({self.find.values(values)}))"
        yield f"if (auto values = {found}; !values.empty())"
        one = "values" if self.release >= 21 else "values.front()"
        yield f"  signature{self.n}.remapInput({index}, {one});"

    def convert_region_types(self, step: lang.ConvertRegionTypes) -> Iterator[str]:
        region = self.find.region(step.op, step.region)
        yield from _tried(f"rewriter.convertRegionTypes(&{region}, *{self.find.converter})")

    def convert_function(self, step: lang.ConvertFunction) -> Iterator[str]:
        own, op = f"builtIn{self.n}", self.find.op(step.op)
        populate = "populateFunctionOpInterfaceTypeConversionPattern"
        yield f"RewritePatternSet {own}(context);"
        yield f"{populate}({op}->getName().getStringRef(), {own}, *{self.find.converter});"
        yield from _tried(f"{own}.getNativePatterns().front()->matchAndRewrite({op}, rewriter)")

    def get_remapped(self, step: lang.GetRemapped) -> Iterator[str]:
        values = self.find.values(step.values)
        yield self._declare_values()
        yield from _tried(f"rewriter.getRemappedValues({values}, values{self.n})")

    def legalize(self, step: lang.Legalize) -> Iterator[str]:
        yield from _tried(f"rewriter.legalize({self.find.op(step.op)})", step.optional)

    def legalize_region(self, step: lang.LegalizeRegion) -> Iterator[str]:
        region = self.find.region(step.op, step.region)
        yield from _tried(f"rewriter.legalize(&{region})", step.optional)


def _tried(call: str, optional: bool = False) -> Lines:
    return [f"(void){call};"] if optional else [f"if (failed({call}))", "  return failure();"]


def _updates(list_name: str, changes: Mapping[str, str | None]) -> Iterator[str]:
    for name, text in changes.items():
        if text is None:
            yield f"{list_name}.erase({literal(name)});"
        else:
            yield f"{list_name}.set({literal(name)}, attr({literal(text)}));"
