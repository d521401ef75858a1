"""The contents of `report.json`."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from conformance.implementations import Implementation
from conformance.storage.files import FORMAT

Result = Literal["failed", "known failures", "passed", "never exercised", "unsupported"]


class Subject(Struct, frozen=True):
    """An implementation: its `--impl` and `--python`, and what it calls itself."""

    spec: str
    name: str
    version: str
    python: str | None = None

    @property
    def label(self) -> str:
        return label_of(self)


def label_of(named: Subject | Implementation) -> str:
    return f"{named.name} {named.version}".strip()


class LawCounts(Struct, kw_only=True):
    """`exercised` counts the checked cases in which the law's premise really held.

    `violations` leaves out those that known failures `excused`.
    """

    id: str
    implementation: str = ""
    result: Result = "unsupported"
    checked: int = 0
    exercised: int = 0
    violations: int = 0
    excused: int = 0
    lacks: str = ""  # Why the implementation cannot be asked.


class Finding(Struct, kw_only=True):
    """The smallest case of a group of violations that seem to have one cause.

    A difference has the law `DRIVER.agrees`, and the second implementation as `against`.
    """

    law: str
    symptom: str = ""
    case: str  # A path under the report's folder.
    ops: int
    message: str = ""
    implementation: str = ""
    against: str | None = None
    count: int = 1  # How many reduced cases fell into the group.
    also: list[str] = []  # What else they broke, as LAW/SYMPTOM.
    facts: list[str] = []  # Those that all of them have.
    seed: str = ""  # Regenerates the case as it was before reduction.
    reduced: bool = True
    status: str = ""
    ir: str | None = None  # The implementation's IR afterwards.
    expected_ir: str | None = None  # The model's, or that of `against`.

    @property
    def breach(self) -> str:
        return f"{self.law}/{self.symptom}"


class KnownCounts(Struct, kw_only=True):
    """`presumed` violations fit the entry, but there was no time to reduce them and be sure."""

    name: str
    implementation: str = ""
    reason: str = ""
    matched: int = 0
    presumed: int = 0
    stale: bool = False  # Its own case no longer fails.


class Problem(Struct, frozen=True):
    """Something that kept the suite from judging, and the case that it came up on."""

    message: str
    case: str | None = None
    status: int = 3


class Report(Struct, kw_only=True):
    format: int = FORMAT
    implementations: list[Subject] = []
    seeds: list[str] = []
    cases: int
    seconds: float
    discarded: int = 0  # Generated cases that the model's misuse checks turned down.
    unsupported: int = 0  # Cases that the implementation answered with `unsupported`.
    interrupted: bool = False
    identical: int | None = None
    explained: int | None = None
    unexplained: int | None = None
    differences: dict[str, int] = {}  # The unexplained ones, by LAW/SYMPTOM.
    laws: list[LawCounts] = []
    findings: list[Finding] = []
    known: list[KnownCounts] = []
    problems: list[Problem] = []
    notes: list[str] = []
    sampled: int = 0
    ops: int = 0  # In the sampled cases together.
    coverage: dict[str, int] = {}  # In how many of the sampled cases each fact held.
