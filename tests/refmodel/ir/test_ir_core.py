import pytest

from refmodel import parse
from refmodel.ir.core import Block, InsertPoint, Operation, clone

TEXT = """
%0:2 = "x.def"() : () -> (i32, i32) loc("def")
"x.holder"(%0#0) ({
^entry(%a: i1 loc("a"), %b: i8 loc("b")):
  "x.br"(%0#0, %0#0)[^left, ^right] : (i32, i32) -> () loc("br")
^left:
  "x.end"(%b) : (i8) -> () loc("left")
^right:
  "x.end"() : () -> () loc("right")
}) : (i32) -> () loc("holder")
"x.last"() : () -> () loc("last")
"""


@pytest.fixture
def ops():
    return {op.id: op for op in parse(TEXT).walk()}


def ids(ops):
    return [op.id for op in ops]


def test_walks(ops):
    assert ids(ops[""].walk()) == ["", "def", "holder", "br", "left", "right", "last"]
    assert ids(ops[""].walk_postorder()) == ["def", "br", "left", "right", "holder", "last", ""]
    assert ids(ops["left"].ancestors()) == ["left", "holder", ""]
    assert ids(ops["br"].region.walk()) == ids(ops["br"].region.ops()) == ["br", "left", "right"]
    assert ops["def"].region.contains(ops["left"])
    assert not ops["left"].region.contains(ops["def"])


def test_use_lists_follow_the_operands(ops):
    first, second = ops["def"].results
    assert ids(first.users()) == ["holder", "br", "br"]
    first.replace_all_uses_with(second)
    assert (first.users(), ops["br"].operands) == ([], [second, second])
    ops["br"].set_operands([first])
    assert (ids(first.users()), ids(second.users())) == (["br"], ["holder"])


def test_use_lists_follow_the_successors(ops):
    left, right = ops["left"].block, ops["right"].block
    left.replace_all_uses_with(right)
    assert (left.users(), ids(right.users())) == ([], ["br", "br"])
    assert ops["br"].block.successors == [right, right]


def test_erasing_an_op_drops_the_uses_within_it(ops):
    ops["holder"].erase()
    assert ids(ops[""].children()) == ["def", "last"]
    assert not ops["def"].results[0].uses
    assert not ops["left"].block.uses


def test_order_holds_after_many_insertions_at_one_place(ops):
    block = ops["def"].block
    for point in (InsertPoint.before, InsertPoint.after, lambda op: InsertPoint.start(op.block)):
        for _ in range(100):
            block.insert(Operation("x.new"), point(ops["holder"]).op)
    members = block.ops()
    assert len(members) == 303
    assert all(op.is_before(op.next) and not op.next.is_before(op) for op in members[:-1])


def test_erasing_an_argument_renumbers_the_rest(ops):
    entry = ops["br"].block
    entry.erase_argument(0)
    assert [(argument.id, argument.index) for argument in entry.arguments] == [("b", 0)]


def test_blocks_can_be_reordered(ops):
    entry, left, right = ops["br"].region.blocks
    right.detach()
    ops["br"].region.insert(right, before=left)
    assert [entry.next_block(), right.next_block(), left.next_block()] == [right, left, None]
    assert [entry.is_entry, right.is_entry, Block().is_entry] == [True, False, False]


def test_a_clone_shares_only_what_is_outside_it(ops):
    copy = clone(ops["holder"])
    branch, left, _ = copy.children()
    assert branch.operands == ops["br"].operands
    assert branch.successors[0] is left.block is not ops["left"].block
    assert left.operands == [branch.block.arguments[1]]
    assert (copy.block, repr(copy)) == (None, "<x.holder holder>")


def test_what_is_out_of_sight_is_printed_as_unknown(ops):
    assert str(ops["br"]).startswith(
        '"x.br"(<<UNKNOWN SSA VALUE>>, <<UNKNOWN SSA VALUE>>)[^INVALID'
    )
