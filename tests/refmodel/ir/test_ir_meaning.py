import pytest

from refmodel import parse, verify
from refmodel.dialect.meaning import FUEL, POISON, Effect, effects

CONSTANTS = """
%two = "hi.const"() <{value = 2 : i32}> : () -> i32
%minus = "lo.const"() <{value = -1 : i32}> : () -> i32
"""


def run(body):
    module = parse(CONSTANTS + body)
    assert verify(module) == []
    return effects(module)


def seen(body):
    """The operands of each effect."""
    found, ran_out = run(body)
    assert not ran_out
    return [effect.operands for effect in found]


def test_effects_come_in_order_with_their_tags():
    body = '"hi.op"(%two) {tag = 5 : i32} : (i32) -> ()\n"x.unknown"(%minus) : (i32) -> ()'
    assert run(body) == ([Effect(5, (2,)), Effect(-1, (2**32 - 1,))], False)


def test_addition_wraps():
    body = '%0 = "mid.add"(%two, %minus) : (i32, i32) -> i32\n"hi.op"(%0) : (i32) -> ()'
    assert seen(body) == [(1,)]


@pytest.mark.parametrize(
    "name", ["hi.copy", "lo.source", "lo.target", "builtin.unrealized_conversion_cast"]
)
def test_copies_and_casts_regroup_scalars(name):
    body = f"""
        %0 = "{name}"(%minus, %two) : (i32, i32) -> tuple<i32, i32>
        %1:4 = "{name}"(%0) : (tuple<i32, i32>) -> (i64, tuple<>, f32, i32)
        "hi.op"(%1#2, %1#1, %1#3) : (f32, tuple<>, i32) -> ()"""
    assert seen(body) == [(2, POISON)]


def test_a_pure_op_is_a_function_of_its_tag_and_operands():
    def result(name, tag, operand):
        definition = f'%0 = "{name}"({operand}) {{tag = {tag} : i32}} : (i32) -> i32'
        (operands,) = seen(f'{definition}\n"hi.op"(%0) : (i32) -> ()')
        return operands

    assert result("hi.pure", 1, "%two") == result("lo.pure", 1, "%two")
    others = [result("hi.pure", 2, "%two"), result("hi.pure", 1, "%minus")]
    assert result("hi.pure", 1, "%two") not in others


def test_two_like_effects_give_different_results():
    body = (
        '%0 = "hi.op"() : () -> i32\n%1 = "hi.op"() : () -> i32\n"hi.op"(%0, %1) : (i32, i32) -> ()'
    )
    first, second = seen(body)[-1]
    assert first != second


def test_a_scope_runs_each_region_on_its_operands_and_the_last_gives_its_results():
    body = """
        %0 = "hi.scope"(%two) ({
        ^entry(%a: i32):
          "hi.op"(%a) : (i32) -> ()
          "hi.yield"(%minus) : (i32) -> ()
        }, {
        ^entry(%b: i32):
          %sum = "hi.add"(%b, %two) : (i32, i32) -> i32
          "hi.br"(%sum)[^next] : (i32) -> ()
        ^next(%c: i32):
          "hi.yield"(%c) : (i32) -> ()
        }) : (i32) -> i32
        "hi.op"(%0) : (i32) -> ()"""
    assert seen(body) == [(2,), (4,)]


def test_what_a_function_returns_is_an_effect():
    body = """
        "hi.func"() ({
        ^entry(%a: i32, %b: i32):
          "hi.op"(%a, %b) : (i32, i32) -> ()
          "hi.yield"(%b) : (i32) -> ()
        }) : () -> ()"""
    (a, b), returned = seen(body)
    assert a != b and returned == (b,)


def test_the_contents_of_a_graph_do_not_run():
    assert seen('"hi.graph"(%two) ({ "hi.op"() : () -> () }) : (i32) -> ()') == [(2,)]


def test_the_condition_picks_a_successor_which_gets_its_own_operands():
    def taken(condition):
        (operands,) = seen(f"""
            "hi.scope"() ({{
              %c = "hi.const"() <{{value = {condition} : i32}}> : () -> i32
              "hi.cond_br"(%c, %two, %two, %two)[^one, ^both] {{segments = array<i32: 1, 1, 2>}}
                : (i32, i32, i32, i32) -> ()
            ^one(%a: i32):
              "hi.op"(%a) : (i32) -> ()
              "hi.yield"() : () -> ()
            ^both(%b: i32, %d: i32):
              "hi.op"(%b, %d) : (i32, i32) -> ()
              "hi.yield"() : () -> ()
            }}) : () -> ()""")
        return operands

    assert {taken(condition) for condition in range(20)} == {(2,), (2, 2)}


def test_an_endless_loop_runs_out_of_fuel():
    found, ran_out = run("""
        "hi.scope"() ({
          "hi.jump"(%two)[^loop] : (i32) -> ()
        ^loop(%n: i32):
          "hi.op"(%n) : (i32) -> ()
          %next = "hi.add"(%n, %two) : (i32, i32) -> i32
          "hi.jump"(%next)[^loop] : (i32) -> ()
        }) : () -> ()""")
    assert ran_out
    assert [effect.operands for effect in found] == [(2 * n,) for n in range(1, FUEL - 1)]


def test_a_materialization_may_precede_its_input_in_a_graph_region():
    body = """
        %0 = "lo.source"(%1, %two) : (i16, i32) -> tuple<i32, i32>
        %1 = "lo.target"(%minus) : (i32) -> i16
        "hi.op"(%0) : (tuple<i32, i32>) -> ()"""
    assert seen(body) == [(2**32 - 1, 2)]
