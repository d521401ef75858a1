import re
from itertools import product
from random import Random

import pytest
from click.testing import CliRunner

import refmodel
from conformance.cli import main
from ir_kit import INVALID, VALID
from refmodel.checks.dominance import NearbyDominance
from refmodel.ir import verifier
from refmodel.ir.core import Block, Operation, Region
from refmodel.ir.dominance import Dominance, reachable_blocks
from refmodel.ir.traits import traits


def verify_file(tmp_path, data):
    path = tmp_path / "input.mlir"
    path.write_bytes(data)
    result = CliRunner().invoke(main, ["verify", str(path)])
    return result.exit_code, result.output.replace(str(path), "FILE").splitlines()


def marks(text):
    """The severity, line and words of each `// error:` and `// note:` comment, errors first."""
    lines = enumerate(text.splitlines(), 1)
    found = ((number, re.search(r"// (error|note): (.*)", line)) for number, line in lines)
    return sorted((mark[1], number, mark[2]) for number, mark in found if mark)


@pytest.mark.parametrize("text", VALID, ids=range(len(VALID)))
def test_valid_example_is_ok(tmp_path, text):
    status, [line] = verify_file(tmp_path, text.encode())
    is_checked = all(traits(op).registered for op in refmodel.parse(text).walk())
    assert status == 0
    assert line == "FILE: ok" if is_checked else line.startswith("FILE: no fault found. These ops")


@pytest.mark.parametrize("text", INVALID, ids=range(len(INVALID)))
def test_invalid_example_gets_its_error_and_note(tmp_path, text):
    status, lines = verify_file(tmp_path, text.encode())
    assert status == 1
    for line, (severity, number, words) in zip(lines, marks(text), strict=True):
        assert re.fullmatch(rf"FILE:{number}:\d+: {severity}: .*{re.escape(words)}.*", line)


@pytest.mark.mlir
def test_mlir_agrees_on_the_examples(mlir):
    for status, texts in (("success", VALID), ("failure", INVALID)):
        for text in texts:
            assert mlir.run(refmodel.Case(driver="verify", ir=text)).status == status, text


@pytest.mark.parametrize("save", [lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n")])
def test_a_file_saved_on_windows_gives_the_same_result(tmp_path, save):
    for text in VALID + INVALID:
        assert verify_file(tmp_path, save(text).encode()) == verify_file(tmp_path, text.encode())


def test_a_null_operand_is_an_error():
    module = refmodel.parse('%0 = "hi.op"(%0) : (i32) -> i32')
    module.children()[0].operands[0] = None
    assert [fault.rule for fault in refmodel.verify(module)] == ["null-operand"]


def test_a_branch_may_not_leave_its_region():
    region = '{\n"hi.br"()[^a] : () -> ()\n^a:\n"hi.yield"() : () -> ()\n}'
    module = refmodel.parse(f'"hi.scope"() ({region}, {region}) : () -> ()')
    first, second = module.children()[0].regions
    first.blocks[0].last.set_successor(0, second.blocks[1])
    assert [fault.rule for fault in refmodel.verify(module)] == ["foreign-successor"]
    assert [fault.rule for stage in verifier.Verifier().stages(module) for fault in stage] == [
        "foreign-successor"
    ]


def test_a_use_of_a_detached_op_is_an_error():
    module = refmodel.parse('%0 = "hi.op"() : () -> i32\n"hi.op"(%0) : (i32) -> ()')
    definer, user = module.children()
    definer.detach()
    assert [fault.op for fault in refmodel.verify(module)] == [user]
    assert not Dominance().dominates_use(definer.results[0], user)


def test_isolation_looks_at_each_use_once():
    text = ""
    for level in range(20):
        text = f'"hi.func"() ({{\n^e(%x{level}: i32):\n{text}'
        text += f'"hi.yield"(%x{level}) : (i32) -> ()\n}}) : () -> ()\n'
    looked_at = []

    class Counting(verifier.Verifier):
        def is_defined_within(self, value, regions):
            looked_at.append(value)
            return True

    assert Counting(Dominance()).verify(refmodel.parse(text)) == []
    assert len(looked_at) == len(set(looked_at)) == 20


def random_control_flow(random):
    region = Region()
    for _ in range(random.randint(1, 9)):
        region.insert(Block())
    for block in region.blocks:
        targets = random.choices(
            region.blocks[1:], k=random.randint(0, 3) * (region.blocks[1:] != [])
        )
        block.insert(Operation("hi.jump", successors=targets))
    return region


def reached_without(region, avoided):
    seen, pending = set(), [region.blocks[0]]
    while pending:
        if (block := pending.pop()) is not avoided and block not in seen:
            seen.add(block)
            pending += block.successors
    return seen


def redirect(region, random):
    branches = [block.last for block in region.blocks if block.successors]
    for branch in random.sample(branches, min(len(branches), 1)):
        branch.set_successor(0, random.choice(region.blocks[1:]))


def cut_off(region, random):
    filled = [block for block in region.blocks if block.last]
    for block in random.sample(filled, min(len(filled), 1)):
        block.last.erase()


def branch_on(region, random):
    random.choice(region.blocks).insert(Operation("hi.jump", successors=region.blocks[1:2]))


def new_entry(region, random):
    region.insert(entry := Block(), region.blocks[0])
    entry.insert(Operation("hi.jump", successors=region.blocks[-1:]))


@pytest.mark.parametrize("change", [redirect, cut_off, branch_on, new_entry])
def test_nearby_dominance_follows_changes(change):
    for seed in range(50):
        region, dominance = random_control_flow(random := Random(seed)), NearbyDominance()
        for _ in range(2):
            fresh, pairs = Dominance(), list(product(region.blocks, repeat=2)) * 3
            assert all(dominance.block_dominates(*p) == fresh.block_dominates(*p) for p in pairs)
            change(region, random)


@pytest.mark.parametrize("kind", [Dominance, NearbyDominance])
def test_a_block_dominates_those_that_cannot_be_reached_without_it(kind):
    for seed in range(300):
        region, dominance = random_control_flow(Random(seed)), kind()
        assert set(reachable_blocks(region)) == reached_without(region, None)
        for first in region.blocks:
            dominated = {each for each in region.blocks if dominance.block_dominates(first, each)}
            assert dominated == set(region.blocks) - reached_without(region, first)
