"""How many deliberately broken drivers the default `run` catches."""

import gc
import re
import sys
from collections import defaultdict
from statistics import median

import click

from conformance.errors import InputError
from conformance.laws import LAWS
from conformance.reports.gate import DEFAULT_EXAMPLES
from conformance.triage import known as known_failures
from mutants import MUTANTS, stored
from mutants.hunt import examples_of, hunt
from refmodel.case import DRIVERS

KILLED_SHARE = 0.8
MOST_OPS = 12
NEEDS_MANY_OPS = "greedy.merging-stays-small"  # No small case shows exponential growth.
BUGS_OF_MLIR = {"cast_that_folds_to_itself_is_erased"}


@click.command(help=__doc__)
@click.option("-k", "words", default="", help="A regular expression for names, or for a driver.")
@click.option("--seed", "seeds", multiple=True, default=["0"], help="May be repeated.")
@click.option("--examples", "per_law", type=click.IntRange(1), default=DEFAULT_EXAMPLES)
@click.option("--known", metavar="FILE", help="Known failures to apply, such as mlir-22.")
@click.option("--reduce/--no-reduce", default=True, help="Whether to reduce the killing cases.")
@click.option("--each-law", is_flag=True, help="Also find a mutant for each law that killed none.")
@click.option("--store", is_flag=True, help="Keep the reduced cases, for the quick test.")
def main(words, seeds, per_law, known, reduce, each_law, store):
    try:
        known = [known_failures.load(known)] if known else []
        chosen = [m for m in MUTANTS.values() if re.search(words, m.name) or words == m.driver]
    except (InputError, re.error) as error:
        raise click.UsageError(str(error)) from None
    if not chosen:
        raise click.UsageError(f"-k {words!r} selects no mutant")
    gc.set_threshold(50_000, 20, 100)  # IR is cyclic garbage, and the default spends 30% on it.
    kills, by_law = defaultdict(list), {}
    for driver in DRIVERS:
        mutants = [mutant for mutant in chosen if mutant.driver == driver]
        for seed in seeds if mutants else ():
            click.echo(f"\n{f'{driver}, seed {seed}':46} cases  ops patterns  laws")
            examples = examples_of(driver, seed, per_law)
            for mutant in mutants:
                # A known failure is meant to excuse the very bug that it records.
                own = [] if mutant.name in BUGS_OF_MLIR else known
                kill = hunt(mutant, examples, own, reduce)
                show(mutant, kill)
                kills[mutant.name] += [kill] if kill else []
                if kill:
                    by_law.setdefault(kill.laws[0], (mutant.name, kill))
            if each_law:
                by_law |= kills_by_other_laws(driver, mutants, examples, by_law, known, reduce)
    if store:
        firsts = [(name, found[0]) for name, found in kills.items() if found]
        stored.update([*firsts, *by_law.values()])
    hunted = {mutant.driver for mutant in chosen} if each_law else set()
    idle = [id for id, law in LAWS.items() if law.driver in hunted and id not in by_law]
    sys.exit(0 if summarize(kills, len(seeds), idle, reduce) else 1)


def show(mutant, kill):
    if kill is None:
        click.echo(f"{mutant.name:46} SURVIVED")
        return
    laws = ", ".join(id.partition(".")[2] for id in kill.laws)
    click.echo(f"{mutant.name:46} {kill.cases:5} {kill.ops:4} {len(kill.case.patterns):8}  {laws}")


def kills_by_other_laws(driver, mutants, examples, by_law, known, reduce):
    """Each is sought among the law's own cases, as `run -k LAW` would."""
    found = {}
    for law in (law for law in LAWS.values() if law.driver == driver and law.id not in by_law):
        own = [example for example in examples if example.focus is law]
        likely = {each.mutant for each in stored.load() if each.law == law.id}
        for mutant in sorted(mutants, key=lambda each: each.name not in likely):
            if kill := hunt(mutant, own, known, reduce, only=law):
                show(mutant, kill)
                found[law.id] = mutant.name, kill
                break
    return found


def summarize(kills, seeds, idle, reduce):
    """Says whether the suite is as strong as it should be."""
    survivors = [name for name, found in kills.items() if len(found) < KILLED_SHARE * seeds]
    everything = [kill for found in kills.values() for kill in found]
    click.echo(f"\n{len(kills) - len(survivors)} of {len(kills)} mutants killed", nl=False)
    click.echo(f" for at least {KILLED_SHARE:.0%} of seeds", nl=False)
    click.echo(f"; {len(everything)} kills in {len(kills) * seeds} runs")
    for name, found in kills.items():
        if len(found) < seeds:
            click.echo(f"  {name}: killed for {len(found)} of {seeds} seeds")
    if everything:
        click.echo(f"Cases needed: median {median(kill.cases for kill in everything):g}")
    ops = [kill.ops for kill in everything if reduce and kill.laws[0] != NEEDS_MANY_OPS]
    if ops:
        patterns = median(len(kill.case.patterns) for kill in everything)
        sizes = f"median {median(ops):g} ops and {patterns:g} patterns, at most {max(ops)} ops"
        click.echo(f"Reduced cases: {sizes}")
    if idle:
        click.echo(f"Laws that killed none: {', '.join(idle)}")
    return not survivors and not idle and max(ops, default=0) <= MOST_OPS


main()
