"""Named facts about a case and its outcome, such as `ir:cast` or `status:crash`.

Known-failure files use them to describe a bug, so the names are public. In a reduced case nearly
every fact is needed for the failure, so together they describe its cause.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import get_args

from conformance.evidence.trial import Trial
from refmodel import dialect
from refmodel.capabilities.switches import SWITCHES, switched_on
from refmodel.case import Case, Driver
from refmodel.ir.core import Operation, Region
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import CAST, traits
from refmodel.ir.verifier import verify
from refmodel.outcome import Attempt, FailureClass, Status
from refmodel.patterns import language as steps
from refmodel.patterns.converter import Converter
from refmodel.patterns.language import Pattern
from refmodel.patterns.references import Here, nodes_in

Facts = frozenset[str]

DESCRIPTIONS = {
    **{f"status:{each}": f"The outcome's status is `{each}`" for each in get_args(Status)},
    **{f"failure:{each}": f"Its failure class is `{each}`" for each in get_args(FailureClass)},
    "output:invalid": "The implementation's verifier rejects the IR afterwards",
    "output:other-status": "The model ends with another status",
    "config:listener": "A listener is attached",
    **{
        f"config:{switch.fact}": f"{switch.meaning} ({driver})"
        for driver, switches in SWITCHES.items()
        for switch in switches
        if switch.fact
    },
    "target:dynamic": "A dynamic legality rule",
    "target:recursive": "A recursive legality rule",
    "target:unknown": "A rule for unknown ops",
    "rule:1:1": "A type converts to one other type",
    "rule:1:N": "A type converts to several",
    "rule:1:0": "A type converts to none",
    "rule:fails": "A type fails to convert",
    "rule:ordered": "A converter has rules that are asked first",
    "rule:sees-value": "A type rule sees the value",
    "materializer:source": "There is a source materializer",
    "materializer:target": "There is a target materializer",
    "materializer:declines": "A materializer declines some type",
    "pattern:converter": "A pattern has the type converter",
    "pattern:no-converter": "A conversion pattern lacks the type converter",
    "pattern:own-converter": "A pattern has a type converter of its own",
    "pattern:never-inserted": "A pattern leaves an op detached",
    "pattern:one-to-one": "A pattern lacks the 1:N overload",
    "pattern:any-op": "A pattern has no root",
    "pattern:generated": "A pattern declares the ops that it makes",
    "pattern:bounded": "A pattern may recurse",
    "pattern:cast": "A pattern creates a cast of its own",
    "pattern:scope": "A pattern creates a `scope`",
    **{f"step:{step.tag()}": f"A `{step.tag()}` step" for step in get_args(steps.Step)},
    "place:here": "A step uses the rewriter's own insertion point",
    "modify:operands": "A `modify` step sets operands",
    "modify:successors": "A `modify` step sets successors",
    "modify:cancel": "A `modify` step is cancelled",
    "signature:drop": "A signature conversion drops an argument",
    "signature:remap": "A signature conversion remaps an argument",
    "signature:append": "A signature conversion appends an argument",
    "ir:cast": "The input has a cast",
    "ir:const": "The input has a constant",
    "ir:add": "The input has an `add`",
    "ir:unguarded-add": "The input has an `unguarded_add`",
    "ir:carrying-add": "The input has a `carrying_add`",
    "ir:branch": "The input has an op with successors",
    "ir:producing-branch": "The input has a `producing_br`",
    "ir:narrow-branch": "The input has a `narrow_br`",
    "ir:unregistered": "The input has an unregistered op",
    "ir:nested-region": "The input has a region below those of the top-level ops",
    "ir:nested-isolated": "The input has an isolated op below the top-level ones",
    "ir:graph-region": "The input has a `graph` op",
    "ir:scope": "The input has a `scope`",
    "ir:multi-block": "The input has a region of several blocks",
    "ir:unreachable-block": "The input has an unreachable block",
    "ir:block-argument": "The input has a block argument",
    "ir:escaping-argument": "An argument of a block that is no entry is used in another block",
    "ir:capture": "An input op uses a value from another region",
    "ir:use-before-def": "An input op uses a value that is defined later in its block, or by it",
    "ir:self-use": "An input op uses its own result",
    "ir:repeated-operand": "An input op uses one value twice",
    **{
        f"fault:{kind}": f"The model's verifier finds a fault of {kind} in the input"
        for kind in ("isolation", "dominance", "structure")
    },
    "ran:fold": "On the model, a test op folds",
    "ran:abort": "On the model, no-rollback mode aborts where it would have to roll back",
    "ran:failed-step": "On the model, a pattern fails after its guards held",
    "adaptor:cast": "On the model, an adaptor holds a cast of the driver's",
    "adaptor:1:N": "On the model, an adaptor has several values for an operand",
    "adaptor:1:0": "On the model, an adaptor has no value for an operand",
    "replaced:1:N": "On the model, a value is replaced by several",
    "replaced:1:0": "On the model, a value is replaced by none",
    "replaced:retyped": "On the model, a value is replaced by one of another type",
    "replaced:forwarded": "On the model, a value is replaced by an operand or an adaptor's value",
    "replaced:by-cast": "On the model, a value is replaced by a cast of the driver's",
    "replaced:argument": "On the model, a block argument is replaced",
    "replaced:chain": "On the model, a replacement is replaced in its turn",
}


def facts(trial: Trial) -> Facts:
    """What ran is read from the model's trace, which exists even if the implementation crashed."""
    return facts_of_setup(trial).union(_outcome(trial), _trace(trial.model.trace))


def facts_of_setup(trial: Trial) -> Facts:
    """The facts that are known without running the case."""
    return frozenset({*_setup(trial.case), *_input(trial), *_BY_DRIVER[trial.case.driver](trial)})


def _held(group: str, **conditions: object) -> Iterator[str]:
    return (f"{group}:{name.replace('_', '-')}" for name, holds in conditions.items() if holds)


def _outcome(trial: Trial) -> Iterator[str]:
    outcome = trial.outcome
    yield f"status:{outcome.status}"
    yield from _held("ran", abort=trial.model.status == "fatal")
    if outcome.failure:
        yield f"failure:{outcome.failure}"
    yield from _held(
        "output",
        invalid=outcome.verifies is False and trial.ir_is_specified,
        other_status=trial.finished and outcome.status != trial.model.status,
    )


def _setup(case: Case) -> Iterator[str]:
    yield from _held("config", listener=case.listener)
    yield from (f"config:{switch.fact}" for switch in switched_on(case) if switch.fact)
    for pattern in case.patterns:
        yield from _pattern(pattern)
        for step in pattern.steps:
            yield from _step(step)


def _conversion(trial: Trial) -> Iterator[str]:
    case = trial.case
    for rule in (*case.target.ops.values(), *case.target.dialects.values()):
        yield from _held("target", dynamic=rule.action == "dynamic", recursive=rule.recursive)
    yield from _held("target", unknown=case.target.unknown)
    yield from (fact for converter in case.converters for fact in _types(converter))
    yield from _held("pattern", no_converter=not all(each.converter for each in case.patterns))


_BY_DRIVER: dict[Driver, Callable[[Trial], Iterable[str]]] = {
    "verify": lambda trial: (f"fault:{diagnostic.kind}" for diagnostic in verify(trial.before)),
    "greedy": lambda trial: (),
    "walk": lambda trial: (),
    "conversion": _conversion,
}


def _arity(count: int) -> str:
    return f"1:{count if count < 2 else 'N'}"


def _types(converter: Converter) -> Iterator[str]:
    yield from _held("rule", ordered=converter.first, sees_value=converter.sees_values())
    for type, types in converter.all_conversions():
        if types != (type,):
            yield "rule:fails" if types is None else f"rule:{_arity(len(types))}"
    source, target = converter.source, converter.target
    declines = any(each.declines for each in (source, target) if each)
    yield from _held("materializer", source=source, target=target, declines=declines)


def _pattern(pattern: Pattern) -> Iterator[str]:
    made = [step.name for step in pattern.steps if isinstance(step, steps.Create)]
    return _held(
        "pattern",
        converter=pattern.converter,
        own_converter=pattern.own_converter,
        never_inserted=pattern.leaves_op_detached,
        one_to_one=pattern.one_to_one,
        any_op=pattern.root is None,
        generated=pattern.generated,
        bounded=pattern.bounded,
        cast=CAST in made,
        scope="scope" in map(dialect.kind_of, made),
    )


def _step(step: steps.Step) -> Iterator[str]:
    yield f"step:{step.tag()}"
    yield from _held("place", here=Here() in nodes_in(step))
    if isinstance(step, steps.Modify):
        yield from _held(
            "modify",
            operands=step.operands is not None,
            successors=step.successors is not None,
            cancel=step.cancel,
        )
    if isinstance(step, steps.ConvertSignature):
        yield from _held(
            "signature",
            drop=steps.Retype() in step.arguments,
            remap=any(isinstance(argument, steps.Remap) for argument in step.arguments),
            append=step.append,
        )


def _input(trial: Trial) -> Iterator[str]:
    module = trial.before
    for op in module.walk()[1:]:
        yield from _op(op, nested=op.parent is not module)
        for region in op.regions:
            yield from _region(region)


def _op(op: Operation, nested: bool) -> Iterator[str]:
    kind, declared = dialect.kind_of(op.name), traits(op)
    definers = [definer for value in op.operands if (definer := value.defining_op)]
    return _held(
        "ir",
        cast=op.name == CAST,
        const=kind == "const",
        add=kind == "add",
        unguarded_add=kind == "unguarded_add",
        carrying_add=kind == "carrying_add",
        branch=op.successors,
        producing_branch=declared.produces,
        narrow_branch=declared.refuses,
        unregistered=not declared.registered,
        nested_region=nested and op.regions,
        nested_isolated=nested and declared.isolated,
        graph_region=kind == "graph",
        scope=kind == "scope",
        capture=any(value.block and value.block.region is not op.region for value in op.operands),
        use_before_def=any(d.block is op.block and not d.is_before(op) for d in definers),
        self_use=op in definers,
        repeated_operand=len(set(op.operands)) < len(op.operands),
    )


def _region(region: Region) -> Iterator[str]:
    blocks = region.blocks
    return _held(
        "ir",
        multi_block=len(blocks) > 1,
        unreachable_block=len(blocks) > 1 and len(reachable_blocks(region)) < len(blocks),
        block_argument=any(block.arguments for block in blocks),
        escaping_argument=any(
            user.block is not block
            for block in blocks[1:]
            for argument in block.arguments
            for user in argument.users()
        ),
    )


def _trace(trace: list[Attempt]) -> Iterator[str]:
    identity = attrgetter("id", "index", "argument")
    attempts = [attempt for attempt in trace if attempt.result != "no-match"]
    olds = {identity(each.old) for attempt in attempts for each in attempt.replacements}
    for attempt in attempts:
        yield from _held("ran", fold=not attempt.pattern, failed_step=attempt.result == "failed")
        adapted = [value for group in attempt.adaptor for value in group]
        yield from _held("adaptor", cast=any(value.inputs is not None for value in adapted))
        yield from (f"adaptor:{_arity(len(group))}" for group in attempt.adaptor if len(group) != 1)
        for replacement in attempt.replacements:
            old, new = replacement.old, replacement.new
            if len(new) != 1:
                yield f"replaced:{_arity(len(new))}"
            yield from _held(
                "replaced",
                retyped=len(new) == 1 and new[0].type != old.type,
                forwarded=any(value in adapted or value in attempt.operands for value in new),
                by_cast=any(value.inputs is not None for value in new),
                argument=old.argument,
                chain=(olds - {identity(old)}) & set(map(identity, new)),
            )
