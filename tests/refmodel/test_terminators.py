"""A greedy pattern must leave each block with a terminator."""

from pathlib import Path

import msgspec
import pytest

import refmodel


def test_a_missing_terminator_is_misuse_even_if_its_block_is_erased_later():
    text = Path(__file__).with_name("erases-a-terminator.json").read_bytes()
    with pytest.raises(refmodel.MisuseError, match=r"pattern 'p2'.*a block has no terminator"):
        refmodel.run(msgspec.json.decode(text, type=refmodel.Case))
