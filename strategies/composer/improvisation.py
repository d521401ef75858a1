"""Runs a case on the model, and draws the steps of its new pattern when the driver calls it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from msgspec.structs import astuple, replace

import refmodel
from refmodel import checks, dialect
from refmodel.capabilities import Capabilities, supports
from refmodel.capabilities.optional import GRAPH_REGIONS, leads_back, used_by_ir
from refmodel.capabilities.waivers import SINGLE_PASS
from refmodel.case import Case, Claim
from refmodel.conversion.target import ConversionTarget
from refmodel.errors import CaseError, MisuseError
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.greedy.extent import Extent
from refmodel.ir.core import Operation, Value, types_of
from refmodel.ir.printer import print_op
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.effects import Effects
from refmodel.patterns.matcher import Matcher, UnresolvedError
from refmodel.rewriting.steps import Rewrite
from refmodel.run import RELEASE
from strategies.choices import Drawn, Profile, Stream
from strategies.composer import plans
from strategies.composer.finishing import finish
from strategies.composer.stage import Stage, StepFailed
from strategies.composer.steps import MOVES, Move

NAME = "composed"
TIE = "only"
"""The attribute of the one op that a tied pattern is for. The pattern takes it away."""

DONE = "composed"
"""The attribute with which a pattern that is not tied may stop itself from applying again."""

MOST_RUNS = 5
SOLO_RUNS, SOLO_ROOTS = 2, 3  # Whether a step can stand alone depends mostly on the root.
MOST_APPLICATIONS = 12  # With more, the pattern is taken not to end.


@dataclass
class Improvisation:
    draw: Stream
    able: Capabilities
    moves: list[Move]
    is_tied: bool
    is_solo: bool
    redrawn: Counter[int] = field(default_factory=Counter)  # How often each move was at fault.
    playing: int | None = None  # The move that is under way.
    pattern: lang.Pattern | None = None  # It is known once the driver has called it.
    applications: int = 0

    def play(self, rewrite: Rewrite) -> bool:
        looks_around = not self.is_tied or self.is_solo or self.draw["around"].chance(35)
        stage = Stage(rewrite, self.able, looks_around, prepares=not self.is_solo)
        likeness = {} if self.is_tied else _likeness(stage)
        guards = rewrite.pattern.guards
        try:
            self._play_moves(stage)
            finish(stage)
            if self.is_solo and len(stage.steps) != 1:
                raise MisuseError("the step does not stand alone")
            guards += tuple(self._settle_root(stage))
            return True
        except StepFailed:
            return False
        finally:
            relied_on = dict.fromkeys([ref.ROOT, *_relied_on(stage.steps)])
            guards += tuple(guard for name in relied_on for guard in likeness.get(name, ()))
            self.pattern = replace(rewrite.pattern, steps=tuple(stage.steps), guards=guards)

    def _play_moves(self, stage: Stage) -> None:
        for self.playing, move in enumerate(self.moves):  # noqa: B020
            stage.draw = self.draw[self.playing][self.redrawn[self.playing]]
            if self.redrawn[self.playing] < (1 if isinstance(move, plans.Borrowed) else 2):
                move(stage)
        self.playing, stage.draw = None, self.draw["finish"]

    def _settle_root(self, stage: Stage) -> Iterator[lang.Guard]:
        """A pattern must change its root, and must not match for ever."""
        root = stage.find.root
        if self.is_tied:
            for name, op in list(stage.ops()):
                if op.name == root.name and TIE in op.attributes:
                    stage.add(lang.Modify(name, {TIE: None}))
        elif not stage.is_gone(root):
            is_rewired = stage.steps and stage.steps[-1].effects.operands is not None
            if self.redrawn.total() > 1 or not is_rewired:
                stage.add(lang.Modify(attributes={DONE: "unit"}))
                yield lang.Not(lang.HasAttribute(DONE))

    def redraw(self, run: int) -> None:
        """Misuse that shows only later is laid to each move in turn, from the last."""
        last = len(self.moves) - 1
        self.redrawn[max(last - run, 0) if self.playing is None else self.playing] += 1
        self.playing, self.pattern, self.applications = None, None, 0


def _likeness(stage: Stage) -> dict[ref.Node, list[lang.Guard]]:
    """For each op and value that a step may name, the guards that find another like it."""

    def typed(values: ref.Values, like: Iterable[Value]) -> lang.Guard:
        return lang.SameTypes((ref.TypesOf(values),), tuple(types_of(like)))

    guards: dict[ref.Node, list[lang.Guard]] = {n: [typed(n, [v])] for n, v in stage.values()}
    for name, op in stage.ops():
        guards[name] = [
            lang.HasBlocks(tuple(len(region.blocks) for region in op.regions), name),
            typed(ref.Operands(name), op.operands),
            typed(ref.Results(name), op.results),
        ]
        if name != ref.ROOT:
            guards[name].append(lang.Named((op.name,), name))
    return guards


def _relied_on(steps: list[lang.Step]) -> Iterator[ref.Node]:
    """The values that the steps take, and the ops that they name for any other reason."""
    pending: list[object] = list(steps)
    for part in pending:
        if isinstance(part, ref.Pick | ref.OpRef):
            yield part
        elif isinstance(part, ref.Node | tuple):
            pending += astuple(part) if isinstance(part, ref.Node) else part


_CURRENT: ContextVar[Improvisation] = ContextVar("improvisation")


class Improvising(Rewrite):
    def run(self) -> bool:
        if self.pattern.name != NAME:
            return super().run()
        current = _CURRENT.get()
        self.pattern = current.pattern or self.pattern
        applied = super().run()
        current.applications += applied
        if current.applications > MOST_APPLICATIONS:
            raise MisuseError("the pattern does not end")
        return applied

    def run_steps(self) -> bool:
        if self.pattern.name != NAME:
            return super().run_steps()
        current, top = _CURRENT.get(), list(self.find.root.ancestors())[-1]
        applied = super().run_steps() if current.pattern else current.play(self)
        # Only a conversion lets a later pattern mend the IR.
        if self.context.case.driver != "conversion" and refmodel.verify(top):
            raise MisuseError("the pattern leaves invalid IR")
        return applied


IMPROVISING = RELEASE.overridden(Improvising, *checks.MISUSE)


def with_composed_pattern(
    draw: Stream, drawn: Drawn, features: set[str], profile: Profile
) -> Drawn:
    """The case stays as it was if none of a few attempts gives a lawful pattern."""
    case, module = drawn
    roots, able = _possible_roots(case, module), profile.capabilities
    is_tied = case.driver == "conversion" or "untied" not in features
    is_detached = is_tied and "detached" in features
    is_solo = is_tied and "solo" in features and not is_detached
    if is_solo:
        roots = sorted(roots, key=_blocks_at_hand, reverse=True)[:SOLO_ROOTS]
    elif roots:
        roots = [_draw_root(draw, roots, is_tied, is_detached)]
    for root in roots:
        blank, moves = _plan(draw["plan"], case, root, able, is_tied, is_detached)
        if is_solo:
            moves = [plans.solo_step(draw["solo"], plans.kinds_of_step(case, able))]
        if is_tied:
            root.attributes[TIE] = "unit"
        trial = replace(case, ir=print_op(module, ids=True), patterns=(blank, *case.patterns))
        pattern = _improvised(trial, Improvisation(draw["steps"], able, moves, is_tied, is_solo))
        if pattern and (composed := _completed(trial, pattern, profile)):
            return Drawn(composed, module)
        root.attributes.pop(TIE, None)
    return drawn


def _blocks_at_hand(op: Operation) -> int:
    return bool(op.regions) + bool(op.region and len(op.region.blocks) > 1)


def _draw_root(draw: Stream, roots: list[Operation], is_tied: bool, detached: bool) -> Operation:
    """Ops with regions, and ops with neighbours to look through, give the steps the most to do."""
    rich = [op for op in roots if (op.regions if is_tied else _is_in_a_chain(op))]
    share = 90 if detached or not is_tied else 35
    return draw["root"].pick(rich if rich and draw["rich"].chance(share) else roots)


def _completed(trial: Case, pattern: lang.Pattern, profile: Profile) -> Case | None:
    """The case with the pattern in place of its blank, if the profile allows that case."""
    able = profile.capabilities
    claims = tuple(claim for claim in trial.claims if _keeps(pattern, claim))
    case = replace(trial, patterns=(pattern, *trial.patterns[1:]), claims=claims)
    keeps_forced = "meaning" not in profile.on or claims == trial.claims
    # The model's walk ends because it leaves new ops alone, which another walk may not.
    may_loop = case.driver == "walk" and SINGLE_PASS not in able
    may_loop = may_loop and leads_back(pattern, case.patterns)
    fits = supports(able, case) and not _needs_a_graph_region(case, able)
    return case if keeps_forced and fits and not may_loop else None


def _needs_a_graph_region(case: Case, able: Capabilities) -> bool:
    """In the model, a step may put a use before its definition in the module's body."""
    if GRAPH_REGIONS in able:
        return False
    try:
        result = refmodel.run(case).ir
    except CaseError:
        return True
    return bool(result and GRAPH_REGIONS in used_by_ir(refmodel.parse(result)))


def _possible_roots(case: Case, module: Operation) -> list[Operation]:
    """The test ops that the driver is likely to try a pattern on."""
    if case.driver == "conversion":
        target = ConversionTarget(case)
        ops = [op for op in target.ops_to_convert(module) if not target.is_legal(op)]
    else:
        ops = [op for op in Extent(case.greedy, module).ops if not is_trivially_dead(op)]
    return [op for op in ops if dialect.kind_of(op.name)]


def _is_in_a_chain(op: Operation) -> bool:
    definer = op.operands[0].defining_op if op.operands else None
    return bool(op.results and definer and definer.operands)


def _plan(
    draw: Stream, case: Case, root: Operation, able: Capabilities, is_tied: bool, detached: bool
) -> tuple[lang.Pattern, list[Move]]:
    """A pattern without steps, which goes before all others, and the moves that will fill it."""
    benefit = max((each.benefit for each in case.patterns), default=0) + 1
    blank = lang.Pattern(
        NAME,
        root.name,
        guards=(lang.HasAttribute(TIE),) if is_tied else (),
        benefit=benefit if "benefit" in able else 1,
        converter=any(each.converter for each in case.patterns) and not draw.chance(20),
    )
    kinds = plans.kinds_of_step(case, able)
    sources = [each for each in case.patterns if Matcher(case.seen_by(each), root).matches(each)]
    if sources and is_tied and (detached or draw.chance(30)):
        first = draw.pick(sources)
        blank = replace(blank, converter=first.converter, own_converter=first.own_converter)
        moves = plans.varied_steps(draw, [first, *sources], kinds, detached)
    else:
        moves = [MOVES["insert"]] * detached + plans.new_steps(draw, kinds, is_tied)
    return blank, moves + [MOVES["fail"]] * ("fail" in kinds and draw.chance(15))


def _improvised(case: Case, improvisation: Improvisation) -> lang.Pattern | None:
    _CURRENT.set(improvisation)
    for run in range(SOLO_RUNS if improvisation.is_solo else MOST_RUNS):
        with suppress(CaseError, UnresolvedError):
            outcome = refmodel.run(case, IMPROVISING)
            if outcome.status != "fatal" and outcome.verifies is not False:
                return improvisation.pattern
        improvisation.redraw(run)
    return None


def _keeps(pattern: lang.Pattern, claim: Claim) -> bool:
    """The model has seen the pattern end. It keeps the meaning if it only adds idle code."""
    if claim == "meaning-preserving":
        return pattern.fails or all(map(_is_idle, pattern.effects))
    return claim == "terminating"


def _is_idle(step: Effects) -> bool:
    is_pure = dialect.kind_of(step.makes or "") in ("pure", "copy", "const", "add")
    only_marks = step == Effects(modifies=step.modifies)
    return is_pure or only_marks
