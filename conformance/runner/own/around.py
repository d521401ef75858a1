"""Tries a user's patterns on cases around theirs, and finds a small case for each trouble."""

from __future__ import annotations

import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from msgspec.structs import asdict, replace

from conformance.evidence.screening import Unjudgeable
from conformance.reports.explain import Trouble
from conformance.runner.own.checks import Check, Inspector
from conformance.storage.pretty import case_text
from conformance.storage.source import Source
from conformance.storage.text import read_source
from conformance.triage import reducer
from refmodel.case import Case
from refmodel.errors import CaseError
from strategies.choices import Choices
from strategies.variation import varied

REDUCE_SECONDS = 10.0


@dataclass
class Small:
    """A trouble, told in the lines of its small case."""

    case: Case
    trouble: Trouble


def around(case: Case, seed: str, keeps_config: bool = False) -> Iterator[Case]:
    """The case, then each op of it alone, so that no trouble hides another, then variations."""
    yield case
    yield from reducer.single_ops(case)
    for number in count():
        other = varied(case, Choices.from_seed(f"{seed}/{number}"))
        yield replace(case, ir=other.ir) if keeps_config else other


@dataclass
class Search:
    original: Case
    inspector: Inspector
    checks: Sequence[Check]
    tried: int = 0
    skipped: int = 0  # Cases that are invalid, or that the model does not finish.
    _causes: set[Hashable] = field(default_factory=set)

    def troubles(self, cases: Iterable[Case], seconds: float) -> Iterator[Small]:
        """Each cause once. The time that a reduction takes does not count."""
        deadline = time.monotonic() + seconds
        for case in cases:
            if self.tried and time.monotonic() > deadline:
                return
            self.inspector.hasty, source = True, Source(case)
            try:
                found = [(check, trouble) for check in self.checks if (trouble := check(source))]
            except (CaseError, Unjudgeable):
                if case is self.original:
                    raise
                self.skipped += 1
                continue
            new = [pair for pair in found if pair[1].cause not in self._causes]
            if new and not self._is_valid(case):
                self.skipped += 1
                continue
            self.tried += 1
            for check, trouble in new:
                self._causes.add(trouble.cause)
                start = time.monotonic()
                if small := self.reduced(case, check, trouble, REDUCE_SECONDS):
                    yield small
                deadline += time.monotonic() - start

    def _is_valid(self, case: Case) -> bool:
        """Real ops must stay as valid as the user's are."""
        rejection = self.inspector.verifier.rejection
        return not rejection(case.ir) or bool(rejection(self.original.ir))

    def reduced(self, case: Case, check: Check, trouble: Trouble, seconds: float) -> Small | None:
        """The IR shrinks, and then the patterns and rules go that have no say in the story.

        None if the trouble was one of haste.
        """

        def story(candidate: Case) -> object:
            source = Source(candidate)
            try:
                found = check(source)
                lines = [line.text for line in self.inspector.account(source).story.lines]
            except (CaseError, Unjudgeable):
                return None
            return found and found.cause == trouble.cause and (found.lines, lines)

        self.inspector.hasty, small = True, case
        for name, value in asdict(self.original.config).items() if self.original.config else ():
            assert small.config is not None
            usual = replace(small, **{case.driver: replace(small.config, **{name: value})})
            small = usual if usual != small and story(usual) else small
        usual = replace(small, listener=self.original.listener)
        small = usual if story(usual) else small
        small = reducer.reduce_ir(small, lambda c: bool(story(c)) and self._is_valid(c), seconds)
        told = story(small)
        small = reducer.drop_rules(small, lambda candidate: story(candidate) == told, seconds)
        self.inspector.hasty = False
        for each in (small, case):
            shown = read_source(case_text(each), Path())
            if confirmed := check(shown):
                return Small(shown.case, confirmed)
        return None
