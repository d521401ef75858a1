import gc

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import refmodel
import strategies
from ir_kit import VALID, nest
from refmodel import ParseError, parse
from refmodel.ir import symbols
from refmodel.ir.core import clone
from refmodel.ir.equivalence import equivalent
from refmodel.ir.parser import MAX_DEPTH
from refmodel.ir.printer import print_op
from refmodel.ir.scanner import quote, unquote


def only_op(text):
    (op,) = parse(text).children()
    return op


def test_the_printer_names_and_lays_out_ir_as_mlir_opt_does():
    text = """
        %a, %b = "x.holder"() <{p = 1}> ({
        ^entry(%x: i32 loc("arg")): "x.br"(%x)[^next, ^next] : (i32) -> ()
        ^next(%y: i64): "x.br"()[^last] : () -> ()
        ^last: "x.end"(%y, %b) {z, "a b" = "c"} : (i64, i1) -> ()
        ^dead: "x.end"() : () -> ()
        }, {}) : () -> (i1, i1) loc("id")"""
    assert str(parse(text)).splitlines() == [
        '"builtin.module"() ({',
        '  %0:2 = "x.holder"() <{p = 1}> ({',
        "  ^bb0(%arg0: i32):",
        '    "x.br"(%arg0)[^bb1, ^bb1] : (i32) -> ()',
        "  ^bb1(%1: i64):  // 2 preds: ^bb0, ^bb0",
        '    "x.br"()[^bb2] : () -> ()',
        "  ^bb2:  // pred: ^bb1",
        '    "x.end"(%1, %0#1) {"a b" = "c", z} : (i64, i1) -> ()',
        "  ^bb3:  // no predecessors",
        '    "x.end"() : () -> ()',
        "  }, {",
        "  }) : () -> (i1, i1)",
        "}) : () -> ()",
    ]


@pytest.mark.parametrize("text", VALID, ids=range(len(VALID)))
def test_printed_text_parses_to_the_same_ir(text):
    printed = print_op(parse(text), ids=True)
    assert print_op(parse(printed), ids=True) == printed


@pytest.mark.mlir
def test_mlir_reads_printed_text_as_it_reads_the_original(mlir):
    idle = refmodel.case.GreedyConfig(max_iterations=0)
    # MLIR renames a resource that its context has seen before.
    for text in (text for text in VALID if "resource" not in text):
        both = [
            refmodel.Case(driver="greedy", ir=ir, greedy=idle) for ir in (text, str(parse(text)))
        ]
        original, printed = (parse(mlir.run(case).ir) for case in both)
        assert str(original) == str(printed)


def test_generated_ir_survives_printing_and_cloning():
    for seed in range(40):
        text = strategies.seeded_case("verify", seed).ir
        assert print_op(clone(parse(text)), ids=True) == text


def test_unknown_types_and_attributes_are_kept_as_written():
    op = only_op('"x.a"() <{p = #x.y<"a>b", [1,2]>}> {q = 1.0  : f32} : () -> !x.t<(i1) -> {a}>')
    assert op.properties == {"p": '#x.y<"a>b", [1,2]>'}
    assert op.attributes == {"q": "1.0  : f32"}
    assert op.results[0].type == "!x.t<(i1) -> {a}>"


def test_a_resource_section_is_kept():
    section = '{-#\n  dialect_resources: {builtin: {blob: "0x04"}}\n#-}'
    assert str(parse(f'"x.a"() : () -> ()\n{section}')).endswith(f"-> ()\n{section}\n")


def test_a_block_argument_may_be_a_function():
    op = only_op('"x.a"() ({ ^e(%f: (i1) -> i1, %g: () -> (i1, i1)): }) : () -> ()')
    arguments = op.regions[0].blocks[0].arguments
    assert [argument.type for argument in arguments] == ["(i1) -> i1", "() -> (i1, i1)"]


def test_aliases_are_expanded_outside_strings():
    op = only_op('!t = i32\n#a = [!t]\n"x.a"() {a = #a, b = "#a", c = #a<1>} : () -> !t\n')
    assert op.attributes == {"a": "[i32]", "b": '"#a"', "c": "#a<1>"}
    assert op.results[0].type == "i32"


def test_ops_that_are_written_alike_share_no_attributes():
    first, second, _ = parse('"x.a"() {n = 1} : () -> ()\n' * 3).children()
    first.attributes["n"] = "2"
    assert second.attributes == {"n": "1"}


def test_a_type_may_go_on_in_the_next_line():
    assert only_op('"x.a"() : () -> tuple\n<i32>').results[0].type == "tuple<i32>"


def test_only_a_name_location_is_an_id():
    locations = ['"a\\22\\0A\\n\\\\é"', "unknown", '"file":1:2']
    module = parse("\n".join(f'"x.a"() : () -> () loc({each})' for each in locations))
    assert [op.id for op in module.children()] == ['a"\n\n\\é', "", ""]


@given(st.text())
@example('\\"\n')
def test_any_text_survives_quoting(text):
    assert quote(text).isascii()
    assert unquote(quote(text)) == text


def test_equivalence_ignores_names_and_ids_only():
    def ir(first="%a", second="%b", used="%a", id="1", type="i32"):
        definition = f'{first}, {second} = "x.a"() : () -> ({type}, {type}) loc("{id}")'
        return parse(f'{definition}\n"x.b"({used}) : ({type}) -> ()')

    assert equivalent(ir(), ir("%p", "%q", "%p", id="2"))
    assert not equivalent(ir(), ir(used="%b"))
    assert not equivalent(ir(), ir(type="i64"))


@pytest.mark.parametrize(
    "text",
    [
        "module {\n}",
        "func.func @f() {\n  return\n}",
        "%0 = arith.constant 1 : i32",
        '"builtin.module"() ({\n  return\n}) : () -> ()',
    ],
)
def test_custom_assembly_gets_the_command_that_converts_it(text):
    with pytest.raises(ParseError, match="--mlir-print-op-generic"):
        parse(text)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("\n  42", "2:3: expected an operation name in quotes"),
        ('""() : () -> ()', "1:1: expected an operation name in quotes"),
        ('"x.a"() ({', "1:11: expected an operation name in quotes, but the text ends"),
        ('%0 "x.a"() : () -> i1', "1:1: expected the names of results, then '='"),
        ('"x.a" : () -> ()', "1:7: expected a list of operands in parentheses"),
        ('"x.a"()[] : () -> ()', "1:9: expected the name of a block"),
        ('"x.a"() ({ ^: }) : () -> ()', "1:12: expected the name of a block"),
        ('"x.a"() ({ ^e(i32): })', "1:15: expected a block argument, as in '%name: type'"),
        ('"x.a"()', "1:8: expected ':' and the operation's type"),
        ('"x.a"() : i32', "1:11: expected a list of types in parentheses"),
        ('"x.a"() : () -> (i32,)', "1:17: expected a list of types in parentheses"),
        ('"x.a"() : () -> 4', "1:17: expected a type"),
        ('"x.a"() {1 = 2} : () -> ()', "1:9: expected 'name' or 'name = value' entries"),
        ('"x.a"() <{a} b> : () -> ()', "1:9: expected 'name' or 'name = value' entries"),
        ('"x.a"() {a = "b} : () -> ()', "1:14: unbalanced '\"'"),
        ('"x.a"() {a = [1} : () -> ()', "1:16: unbalanced '}'"),
        ('"x.a"() : () -> tuple<i32', "1:22: this '<' is never closed"),
        ('"x.a"() : () -> (tuple<i32)', "1:27: unbalanced ')'"),
        ("#a = 1)\n", "1:7: unbalanced ')'"),
        (
            '"x.a"(%0) : (i1) -> ()\n%0 = "x.b"() : () -> i8',
            "1:7: '%0' is used as 'i1', but has the type 'i8' elsewhere",
        ),
    ],
)
def test_a_syntax_error_has_its_place(text, error):
    with pytest.raises(ParseError) as caught:
        parse(text)
    assert str(caught.value) == error


@settings(max_examples=300)
@given(
    st.sampled_from(VALID),
    st.integers(0, 600),
    st.integers(0, 9),
    st.text('"(){}<>[]%^#:,=a0 \n', max_size=3),
)
def test_damaged_text_gets_a_parse_error_or_a_verdict(text, start, length, insert):
    damaged = text[:start] + insert + text[start + length :]
    try:
        module = parse(damaged)
    except ParseError as error:
        assert 1 <= error.line <= damaged.count("\n") + 1
    else:
        assert all(fault.op in module.walk() for fault in refmodel.verify(module))


@pytest.mark.parametrize("name", ["hi.func", "hi.scope"])
def test_ir_may_nest_a_thousand_deep(name):
    module = parse(nest(1000, name))
    assert len(module.walk()) == len(module.walk_postorder()) == 2001
    assert refmodel.verify(module) == []
    assert equivalent(parse(str(module)), clone(module))


def test_nesting_past_the_limit_is_refused():
    assert len(parse(nest(MAX_DEPTH)).walk()) == 2 * MAX_DEPTH + 1
    with pytest.raises(ParseError, match=f"{MAX_DEPTH + 1}:14: regions nest more than 2,000 deep"):
        parse(nest(MAX_DEPTH + 1))


def test_types_and_attributes_may_nest_to_any_depth():
    type = "tuple<" * 5000 + ">" * 5000
    assert only_op(f'"x.a"() : () -> {type}').results[0].type == type


def test_aliases_that_explode_are_refused(monkeypatch):
    monkeypatch.setattr(symbols, "MAX_EXPANSION", 10_000)
    text = "#a0 = 1\n" + "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(60))
    with pytest.raises(ParseError, match="aliases expand to more than 10,000 characters"):
        parse(text)


@pytest.mark.parametrize("set_collector", [gc.disable, gc.enable])
def test_parsing_leaves_the_cycle_collector_as_it_was(set_collector):
    set_collector()
    expected = gc.isenabled()
    with pytest.raises(ParseError):
        parse("?")
    found = gc.isenabled()
    gc.enable()
    assert found == expected
