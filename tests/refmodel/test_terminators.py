"""A pattern must leave the control flow whole."""

from pathlib import Path

import msgspec
import pytest

import refmodel
from conformance.storage.cases import load_case


def test_a_missing_terminator_is_misuse_even_if_its_block_is_erased_later():
    text = Path(__file__).with_name("erases-a-terminator.json").read_bytes()
    with pytest.raises(refmodel.MisuseError, match=r"pattern 'p2'.*a block has no terminator"):
        refmodel.run(msgspec.json.decode(text, type=refmodel.Case))


def test_a_branch_to_an_erased_block_is_misuse_even_in_an_analysis():
    case = load_case(Path(__file__).with_name("branches-to-an-erased-block.mlir"))
    with pytest.raises(refmodel.MisuseError, match="a branch leads to an erased block"):
        refmodel.run(case)
