"""The contents of `report.json`."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from conformance.implementations import Implementation
from conformance.storage.files import FORMAT

Result = Literal[
    "failed",
    "declined",
    "unsettled",
    "known failures",
    "not judged",
    "passed",
    "never exercised",
    "unsupported",
]


class Subject(Struct):
    """An implementation: its `--impl` and `--python`, what it calls itself, and how it was built.

    The rest of the report names it by `label`, which no other implementation there has.
    """

    spec: str
    name: str
    version: str
    python: str | None = None
    revision: str = ""
    assertions: bool = False
    sanitizers: tuple[str, ...] = ()
    label: str = ""

    def __post_init__(self) -> None:
        self.label = self.label or f"{self.name} {self.version}".strip()

    @staticmethod
    def of(implementation: Implementation, spec: str = "", python: str | None = None) -> Subject:
        build = asdict(implementation.build)
        return Subject(spec, implementation.name, implementation.version, python, **build)

    @property
    def description(self) -> str:
        revision = f"revision {self.revision}" if self.revision else ""
        assertions = "assertions" if self.assertions else ""
        shown = ", ".join(filter(None, [revision, assertions, *self.sanitizers, self.spec]))
        return f"{self.name} {self.version}".strip() + (f" ({shown})" if shown else "")

    def told_apart_from(self, others: Collection[Subject]) -> Subject:
        """The same build among `others`, or else this subject with a label that is not taken."""
        for other in others:
            if other.description == self.description:
                return other
        is_taken = any(other.label == self.label for other in others)
        return replace(self, label=self.description) if is_taken else self


class LawCounts(Struct, kw_only=True):
    """`exercised` counts the checked cases in which the law's premise really held.

    `violations` counts the new ones. Others are `excused`, `not_judged` or `unsettled`.
    `declined` counts the `unsupported` answers that would have exercised the law.
    """

    id: str
    implementation: str = ""
    result: Result = "unsupported"
    checked: int = 0
    exercised: int = 0
    violations: int = 0
    excused: int = 0
    not_judged: int = 0
    unsettled: int = 0
    declined: int = 0
    lacks: str = ""  # Why the implementation cannot be asked.


class DriverCounts(Struct):
    """The cases of one driver. `cases` has those that were `not_judged`, but not the `declined`."""

    cases: int = 0
    not_judged: int = 0
    declined: int = 0
    given_up: bool = False  # Its first cases all crashed or hung.


class Run(Struct, kw_only=True):
    """One `run`, `fuzz` or `diff`. Two with one `id` ran the same cases on the same build."""

    id: str
    subject: str = ""  # The name and version of what was tested.
    seed: str = ""
    shard: int = 1
    shards: int = 1
    examples: int = 0  # For each law, in `run`.


class Finding(Struct, kw_only=True):
    """The smallest case with the worst symptom, of a group of violations that have one cause.

    A difference has the law `DRIVER.agrees`, and the second implementation as `against`.
    """

    law: str
    symptom: str = ""
    case: str  # A path under the report's folder.
    after: list[str] = []  # The cases that the same process must run first.
    ops: int
    message: str = ""
    implementation: str = ""
    against: str | None = None
    change: Literal["regression", "fix", "other"] | None = None
    bug: str | None = None  # The known bug, or the change between releases, that causes it.
    signature: str = ""  # Of a crash.
    count: int = 1  # How many reduced cases fell into the group.
    also: list[str] = []  # What else they broke, as LAW/SYMPTOM.
    facts: list[str] = []  # Common to all the cases that failed in this way.
    seen: list[str] = []  # The digests of those cases, if no known bug causes it.
    seed: str = ""  # Regenerates the case as it was before reduction.
    reduced: bool = True
    status: str = ""
    ir: str | None = None  # The implementation's IR afterwards.
    expected_ir: str | None = None  # The model's, or that of `against`.
    model: str = ""  # How the model ends, in words.

    @property
    def breach(self) -> str:
        return f"{self.law}/{self.symptom}"

    @property
    def paths(self) -> list[str]:
        return [*self.after, self.case]


class Sighting(Struct):
    """A violation that did not recur, with the cases that its process had run before."""

    message: str
    implementation: str
    case: str
    after: list[str] = []

    @property
    def paths(self) -> list[str]:
        return [*self.after, self.case]


class KnownCounts(Struct, kw_only=True):
    """The violations that one known failure, or the baseline, excused or left not judged."""

    name: str
    implementation: str = ""
    bug: str | None = None
    reason: str = ""
    matched: int = 0
    not_judged: int = 0
    presumed: int = 0  # In format 1: violations excused without a look at the cause.
    stale: bool = False  # Its own case no longer fails, and it is the user's entry.
    gone: bool = False  # The same for a shipped entry, which is no failure.


class Problem(Struct, frozen=True):
    """Something that kept the suite from judging, and the case that it came up on."""

    message: str
    case: str | None = None
    status: int = 3


class Report(Struct, kw_only=True):
    format: int = FORMAT
    implementations: list[Subject] = []
    seeds: list[str] = []
    runs: list[Run] = []
    is_whole: bool = False  # It was merged by `report`, and so should have every shard.
    cases: int
    seconds: float
    discarded: int = 0  # Generated cases that the model's misuse checks turned down.
    unsupported: int = 0  # Cases that the implementation answered with `unsupported`.
    interrupted: bool = False
    lost: list[str] = []  # The baseline's capabilities that the new build lacks, less the accepted.
    drivers: dict[str, DriverCounts] = {}
    identical: int | None = None
    explained: int | None = None
    unexplained: int | None = None
    unstable: int = 0  # Cases that differ, but have no fixed outcome to compare.
    differences: dict[str, int] = {}  # The unexplained ones, by LAW/SYMPTOM.
    laws: list[LawCounts] = []
    findings: list[Finding] = []
    changes: list[Finding] = []  # Fixes, and what known bugs explain. They do not fail a run.
    unsettled: list[Sighting] = []
    known: list[KnownCounts] = []
    problems: list[Problem] = []
    notes: list[str] = []
    sampled: int = 0
    ops: int = 0  # In the sampled cases together.
    coverage: dict[str, int] = {}  # In how many of the sampled cases each fact held.
