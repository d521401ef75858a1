"""In a graph region, the order of ops says nothing about which depends on which."""

from pathlib import Path

import pytest

import refmodel
from conformance.storage.cases import load_case


def run(name):
    return refmodel.run(load_case(Path(__file__).with_name(f"{name}.mlir")))


def test_a_definer_that_is_erased_before_its_user_is_not_visited_again():
    trace = run("erased-definer-without-scope").trace
    assert {attempt.name for attempt in trace} == {"builtin.module", "hi.func", "mid.copy"}


def test_a_value_cannot_be_replaced_with_what_is_computed_from_it_through_other_ops():
    with pytest.raises(refmodel.MisuseError, match="computed from the value that it replaces"):
        run("replacement-is-computed-later")
