"""The test ops and a case's driver as Python code on xDSL's API."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import get_args

from conformance.implementations.adapters.xdsl.patterns import STEPS, pattern_class
from refmodel import dialect
from refmodel.capabilities import granted
from refmodel.case import Case
from refmodel.dialect.folders import DECLINES_CONSTANTS
from refmodel.patterns.language import Guard

GREEDY = ("top-down", "bottom-up", "fold", "no-fold", "keep-constants", "simplify", "flags")
"""xDSL has no limits, strictness, scope or merging."""

OPT_OUTS = {
    "no:special-folds",  # "The fold method cannot modify the IR", and the cast has no folder.
    *("no:pattern-events", "no:move-events", "no:block-erasure-events"),
    "no:dead-arguments",  # `region_dce` tracks the liveness of ops alone.
    "no:skipped-blocks",  # The walker "walks the IR in the block and instruction order".
}

CAPABILITIES = granted(
    {"verify", "greedy", "walk", "trace", "listener", "any-op", "never-inserted"}
    | {"dialect:folders", "reference:member", "reference:here", "detached-blocks", *OPT_OUTS}
    | {f"greedy:{switch}" for switch in GREEDY}
    | {f"guard:{guard.tag()}" for guard in get_args(Guard)}
    | {f"step:{step}" for step in STEPS}
)

IMPORTS = """\
from xdsl.folder import Folder
from xdsl.ir import Region
from xdsl.irdl import traits_def
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker
from xdsl.rewriter import BlockInsertPoint, InsertPoint
from xdsl.transforms.dead_code_elimination import region_dce
"""
"""What the code needs besides the names in `support.py`."""

OWN_TRAITS = {
    "const": "HoldsInteger",
    "add": "FoldsGuardedSum",
    "unguarded_add": "FoldsSum",
    "carrying_add": "FoldsSum",
    "func": "MatchesFunctionType",
    "cond_br": "HasSegments",
}


def dialects(names: Iterable[str]) -> Iterator[str]:
    """A class for each test op among these, and a `CONTEXT` that knows them."""
    wanted = {name for name in names if dialect.kind_of(name)}
    adders = (name for name in wanted if dialect.kind_of(name) in dialect.ADDERS)
    wanted |= {f"{dialect.dialect_of(name)}.const" for name in adders}
    yield from map(_op_class, sorted(wanted))
    loaded = []
    for prefix, group in groupby(sorted(wanted), dialect.dialect_of):
        ops = list(map(_class_name, group))
        constant = _class_name(f"{prefix}.const")
        builds = constant in ops and prefix != DECLINES_CONSTANTS
        interfaces = f", [], [BuildsConstants({constant})]" if builds else ""
        loaded.append(f"Dialect({prefix!r}, [{', '.join(ops)}]{interfaces})")
    yield f"CONTEXT = context_with({', '.join(loaded)})"


def _class_name(name: str) -> str:
    return name.title().replace(".", "").replace("_", "")


def _op_class(name: str) -> str:
    """What xDSL has no trait for is left unchecked."""
    kind = name.partition(".")[2]
    shape = dialect.KINDS[kind]
    candidates = {
        "traits.IsolatedFromAbove": shape.isolated,
        "traits.NoTerminator": shape.graph,
        "traits.IsTerminator": shape.terminator,
        "traits.NoMemoryEffect": shape.pure,
        "traits.RecursiveMemoryEffect": shape.recursive_effects,
        "traits.ConstantLike": shape.constant,
        OWN_TRAITS.get(kind): kind in OWN_TRAITS,
    }
    traits = ", ".join(f"{trait}()" for trait, applies in candidates.items() if applies)
    parts = ("operands", "results", "regions", "successors")
    counts = {part: count for part in parts if (count := getattr(shape, part)) is not None}
    fields = f"name = {name!r}", f"counts = {counts!r}", f"traits = traits_def({traits})"
    return "\n    ".join([f"class {_class_name(name)}(PlainOp):", *fields])


def driver(case: Case, old_names: bool) -> Iterator[str]:
    """A class for each pattern, and `rewrite(module, listener)`, which says if the IR changed."""
    names = [f"Pattern{number}" for number in range(len(case.patterns))]
    for name, pattern in zip(names, case.patterns, strict=True):
        yield pattern_class(name, pattern, old_names)
    config, region = case.greedy, "module.body"
    if case.driver == "walk":
        applier, walker = "dce_enabled=False", "walk_regions_first=True, apply_recursively=False"
    else:
        applier, walker = f"folding_enabled={config.fold}", f"walk_reverse={not config.top_down}"
        if config.simplify != "disabled":  # As the pass `canonicalize` does.
            walker += ", post_walk_func=region_dce"
        if config.region:
            owner = f"next(op for op in module.walk() if id_of(op) == {config.region.op!r})"
            region = f"{owner}.regions[{config.region.region}]"
    yield f"""\
def rewrite(module, listener):
    patterns = [{", ".join(f"{name}()" for name in names)}]
    applier = GreedyRewritePatternApplier(patterns, CONTEXT, {applier})
    walker = PatternRewriteWalker(applier, {walker}, listener=listener)
    return walker.rewrite_region({region})"""
