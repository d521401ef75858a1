from pathlib import Path

import pytest

import refmodel
from conformance.evidence.trial import Trial
from conformance.export import vectors
from conformance.implementations.model import Model
from conformance.storage import files
from conformance.storage.cases import count_ops
from harness_kit import cli
from refmodel.ir.equivalence import equivalent
from variants.greedy import SHUFFLED


def exported(examples):
    assert cli("export", "--examples", examples).exit_code == 0
    folder = Path("conformance-vectors")
    index = files.load(folder / "index.json", vectors.Index, "index")
    return [files.load(folder / name, vectors.Vector, "vector") for name in index.vectors]


def mismatches(vector, implementation):
    seen = vectors.observed(Trial(vector.case, implementation))

    def matches(field):
        ours, theirs = getattr(seen, field), getattr(vector.expected, field)
        if field == "ir":
            return equivalent(refmodel.parse(ours), refmodel.parse(theirs))
        return ours == theirs

    return [field for field in vector.must_match if not matches(field)]


def test_vectors_are_small_and_correct_drivers_match_them():
    corpus = exported(1)
    assert [vector.law for vector in corpus] == list(vectors.TOPICS)
    for vector in corpus:
        assert count_ops(refmodel.parse(vector.case.ir)) <= vectors.MAX_OPS
        assert vector.case.driver == "verify" or "ops" in vector.must_match
        assert mismatches(vector, SHUFFLED if vector.case.driver == "greedy" else Model()) == []


@pytest.mark.mlir
def test_mlir_matches_the_vectors(mlir):
    corpus = exported(3)
    assert [mismatches(vector, mlir) for vector in corpus] == [[]] * len(corpus)
