"""The 1:N mapping on its own."""

import refmodel
from refmodel.conversion.casts import Casts
from refmodel.conversion.mapping import ValueMapping
from refmodel.ir.core import Block, InsertPoint


def values(*types):
    return tuple(Block(types).arguments)


def test_lookup_finds_the_newest_values_of_the_wanted_types():
    mapping, (a, b, c) = ValueMapping(), values("i32", "i64", "i32")
    mapping.replace(a, [b])
    assert (mapping.lookup(a, ["i32"]), mapping.lookup(a, ["i64"])) == ((a,), (b,))
    mapping.replace(b, [c])
    assert (mapping.lookup(a, ["i32"]), mapping.lookup(a, ["f32"])) == ((c,), None)


def test_each_of_n_values_is_followed_in_order():
    mapping, (whole, left, right, x, y) = ValueMapping(), values("t", "l", "r", "x", "y")
    mapping.replace(whole, [left, right])
    mapping.replace(left, [x, y])
    assert mapping.chain([whole])[-1] == mapping.resolve([whole]) == (x, y, right)


def test_a_cast_of_n_values_is_reused():
    mapping, (whole, left, right, packed) = ValueMapping(), values("t", "l", "r", "p")
    mapping.replace(whole, [left, right])
    mapping.remember_cast((left, right), [packed])
    assert mapping.lookup(whole, ["p"]) == (packed,)
    assert mapping.resolve([whole]) == (left, right)


def test_a_cast_never_displaces_a_replacement():
    mapping, (old, new, cast) = ValueMapping(), values("a", "b", "c")
    mapping.replace(old, [new])
    mapping.remember_cast((old,), [cast])
    assert mapping.chain([old])[-1] == (new,)


def test_a_cast_goes_after_the_last_definition():
    module = refmodel.parse("""
        "hi.func"() ({
        ^entry(%argument: i32):
          %first = "hi.op"() : () -> i32
          %second = "hi.op"() : () -> i32
          "hi.br"()[^next] : () -> ()
        ^next:
          "hi.scope"() ({
            %nested = "hi.op"() : () -> i32
            "hi.yield"() : () -> ()
          }) : () -> ()
          "hi.yield"() : () -> ()
        }) : () -> ()""")
    point_after = Casts().point_after
    ops = [op for op in module.walk() if op.results]
    defined = [ops[0].block.arguments[0], *(op.results[0] for op in ops)]
    assert point_after(defined[:1]) == InsertPoint.start(ops[0].block)
    for count, last in enumerate(ops, start=2):
        expected = InsertPoint.after(last)
        assert point_after(defined[:count]) == point_after(defined[:count][::-1]) == expected


def test_casts_of_each_of_n_values_are_no_replacement():
    mapping, (whole, left, right, x, y) = ValueMapping(), values("t", "l", "r", "x", "y")
    mapping.replace(whole, [left, right])
    for value, cast in ((left, x), (right, y)):
        mapping.remember_cast((value,), [cast])
    assert (mapping.chain([whole])[-1], mapping.resolve([whole])) == ((x, y), (left, right))
