"""Laws on what the region driver does besides applying patterns."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from msgspec import UNSET
from msgspec.structs import replace

from conformance.evidence import reach
from conformance.evidence.queries import by_key, key, label
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.greedy import HEADER
from conformance.laws.law import Harm, law
from refmodel.capabilities.optional import PROPERTIES, SEVERAL_BLOCKS
from refmodel.capabilities.waivers import DEAD_ARGUMENTS
from refmodel.ir.core import Block, Operation, Region
from refmodel.ir.dominance import reachable_blocks
from refmodel.ir.traits import traits


@law(
    "greedy.constants-merged",
    harm=Harm.WRONG_STATUS,
    if_broken="Constants are left unmerged, or are not hoisted.",
    source="Canonicalization.md: constants are uniqued and hoisted into the first barrier region",
    needs=["greedy:merge-constants", PROPERTIES],
    on=["merge-constants", "constants", "terminating"],
    off=["ops"],
)
def constants_merged(trial: Trial) -> bool:
    """After the region driver succeeds, each constant is in the entry block of a barrier region.

    A barrier region belongs to an isolated or unregistered op, or to a `barrier_scope`. No two of
    its constants have the same name, value and type. They may come in any order.
    """
    region = reach.converged_region(trial)
    if region is None or not trial.case.greedy.merge_constants:
        return False
    for symptom, message in _untidy_constants(region):
        raise Violation(symptom, message)
    return any(_untidy_constants(reach.extent(trial).region or region))


def _untidy_constants(region: Region) -> Iterator[tuple[str, str]]:
    seen = set()
    for op in region.walk():
        if traits(op).constant and op.block and op.parent:
            value, around = op.properties["value"], traits(op.parent)
            if not op.block.is_entry or (around.registered and not around.is_barrier):
                yield "not-hoisted", f"the constant {value} is left in {label(op.parent)}"
            identity = op.block, op.name, value, op.results[0].type
            if identity in seen:
                yield "not-merged", f"{label(op.parent)} holds the constant {value} twice"
            seen.add(identity)


@law(
    "greedy.barriers-kept",
    harm=Harm.WRONG_STATUS,
    if_broken="A constant is hoisted out of a region that it must stay in.",
    source="Canonicalization.md: constants go to 'the first parent barrier region', which is "
    "isolated or 'marked as a barrier via the `shouldMaterializeInto` method'",
    needs=["greedy:merge-constants", "greedy:no-fold", PROPERTIES],
    on=["merge-constants", "constants", "regions", "unregistered", "live", "barriers"],
    off=["ops", "merge-blocks"],
    rerun=True,
)
def barriers_kept(trial: Trial) -> bool:
    """No constant leaves its barrier region, nor gives way to one from outside it.

    Only isolated ops and `barrier_scope` count here, though MLIR stops at unregistered ops too.
    This is seen in a second run with no patterns and no folding, as both may move constants.
    """
    config = trial.case.greedy
    if not config.merge_constants or config.simplify == "aggressive":
        return False
    exercised = False
    for op, original in _after_a_bare_run(trial):
        if original is not None and not _barriers(op) <= _barriers(original):
            raise Violation("crossed", f"a constant of {label(op)} left its barrier region")
        exercised |= bool(_barriers(op) - {trial.before.id})
    return exercised


def _barriers(user: Operation) -> set[str]:
    surroundings = (constant.ancestors() for constant in _constants_of(user))
    return {next(op.id for op in around if traits(op).is_barrier) for around in surroundings}


def _after_a_bare_run(trial: Trial) -> list[tuple[Operation, Operation | None]]:
    """Each op that a run without patterns or folding leaves, and the input op that it was."""
    config = replace(trial.case.greedy, fold=False, cse=UNSET)
    bare = trial.follow_up(replace(trial.case, patterns=(), greedy=config))
    if bare is None or bare.after is None:
        return []
    originals = by_key(trial.before.walk())
    return [(op, originals.get(key(op))) for op in bare.after.walk()]


@law(
    "greedy.regions-simplified",
    harm=Harm.WRONG_STATUS,
    if_broken="Region simplification leaves dead or duplicate code.",
    source="RegionUtils.h, `simplifyRegions`: 'unreachable block elimination, dead argument "
    "elimination', and 'Structurally similar blocks will be merged'",
    needs=["greedy:simplify", SEVERAL_BLOCKS],
    on=["simplify", "blocks", "forks", "terminating", "live", "few-patterns"],
    off=["ops"],
)
def regions_simplified(trial: Trial) -> bool:
    """After the region driver succeeds with simplification on, no dead block or argument is left.

    No block is unreachable, and no block that is entered only by branches has an unused argument,
    unless a branch produces it. At the aggressive level, no two blocks are identical, unless they
    hold regions or define values that other blocks use. Pure ops that keep only one another alive
    may stay, and so may unused arguments under the opt-out `no:dead-arguments`.
    """
    region, level = reach.converged_region(trial), trial.case.greedy.simplify
    if region is None or level == "disabled":
        return False
    for symptom, message in _leftovers(region, trial):
        raise Violation(symptom, message)
    return any(_leftovers(reach.extent(trial).region or region, trial))


def _leftovers(root: Region, trial: Trial) -> Iterator[tuple[str, str]]:
    ops, level = root.walk(), trial.case.greedy.simplify
    drops_arguments = DEAD_ARGUMENTS in trial.capabilities
    for region in [root, *(region for op in ops for region in op.regions)]:
        assert region.parent is not None
        where = f"a region of {label(region.parent)}"
        if len(reachable_blocks(region)) < len(region.blocks):
            yield "unreachable-block", f"{where} has an unreachable block"
        if drops_arguments and any(map(_has_unused_argument, region.blocks[1:])):
            yield "dead-argument", f"{where} has a block with an unused argument"
        texts = [_text(block) for block in region.blocks[1:] if _is_self_contained(block)]
        if level == "aggressive" and len(set(texts)) < len(texts):
            yield "identical-blocks", f"{where} has two identical blocks"


def _has_unused_argument(block: Block) -> bool:
    edges = [traits(op) for op in block.users()]
    passed = block.arguments[max((each.produces for each in edges), default=0) :]
    return all(each.branch for each in edges) and not all(argument.uses for argument in passed)


def _is_self_contained(block: Block) -> bool:
    values = [*block.arguments, *(result for op in block.ops() for result in op.results)]
    escapes = any(user.block is not block for value in values for user in value.users())
    return not escapes and not any(op.regions for op in block.ops())


def _text(block: Block) -> Hashable:
    """Equal for blocks that differ only in the names of their own values."""
    numbers = {owner: number for number, owner in enumerate([block, *block.ops()])}
    return tuple(argument.type for argument in block.arguments), tuple(
        (
            (op.name, *sorted(op.attributes.items())),
            tuple(sorted(op.properties.items())),
            tuple((numbers.get(value.owner, value.owner), value.index) for value in op.operands),
            (*(result.type for result in op.results), *op.successors),
        )
        for op in block.ops()
    )


@law(
    "greedy.switches-respected",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver does something that its config switches off.",
    source=f"{HEADER}: enableFolding, enableConstantCSE and setRegionSimplificationLevel",
    needs=["greedy:no-fold"],
    on=["constants", "live"],
    off=["ops", "merge-blocks"],
    rerun=True,
)
def switches_respected(trial: Trial) -> bool:
    """What the config switches off is not done.

    Without folding, no folder runs. The other switches are judged on a second run with no patterns
    and no folding. Without constant merging, no constant moves or is replaced. Without
    simplification, reachable blocks keep their arguments. Only the aggressive level merges blocks.
    """
    config = trial.case.greedy
    for attempt in trial.outcome.trace:
        if attempt.pattern is None and not config.fold:
            raise Violation("folded", f"op '{attempt.op}' was folded, with folding off")
    if config.simplify == "aggressive":
        return trial.finished and not config.fold
    pairs = _after_a_bare_run(trial)
    for op, original in pairs:
        if not config.merge_constants:
            _keeps_constants(op, original)
        if original is not None:
            _keeps_blocks(op, original, config.simplify)
    return bool(pairs)


def _constants_of(op: Operation) -> list[Operation]:
    definers = (operand.defining_op for operand in op.operands)
    return [each for each in definers if each is not None and traits(each).constant]


def _keeps_constants(op: Operation, original: Operation | None) -> None:
    def surroundings(op: Operation) -> set[str]:
        """The ids of the constants that the op uses, and for a constant, of its parent."""
        ids = {each.id for each in _constants_of(op)}
        return ids | {f"in {op.parent.id}"} if traits(op).constant and op.parent else ids

    if original is None or not surroundings(op) <= surroundings(original):
        raise Violation("merged-constants", f"constants were merged or moved, at {label(op)}")


def _keeps_blocks(op: Operation, original: Operation, level: str) -> None:
    for region, old in zip(op.regions, original.regions, strict=False):
        now, then = ([len(b.arguments) for b in reachable_blocks(each)] for each in (region, old))
        if len(now) != len(then):
            raise Violation("merged-blocks", f"reachable blocks of {label(op)} were merged")
        if now != then and level == "disabled":
            raise Violation("simplified", f"blocks of {label(op)} lost arguments")
