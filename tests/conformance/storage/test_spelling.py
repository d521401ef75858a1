"""A type or an attribute is read as MLIR would print it."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.implementations.adapters.mlir.install import package_directory
from conformance.storage.spelling import SpellingError, spelled, spelling
from refmodel import parse

SPACE = st.sampled_from(["", " ", "  "])


def joined(*parts):
    parts = (st.just(part) if isinstance(part, str) else part for part in parts)
    return st.builds(str.join, SPACE, st.tuples(*parts))


def several(item, least=0):
    return st.builds(str.join, joined("", ",", ""), st.lists(item, min_size=least, max_size=3))


FLOAT_TYPES = st.sampled_from(["f16", "bf16", "f32", "f64"])
SCALARS = FLOAT_TYPES | st.sampled_from(["i1", "si8", "ui16", "i032", "f8E4M3FN", "tf32"])
SHAPES = st.lists(joined(st.sampled_from(["2", "?", "10"]), "x"), max_size=3).map("".join)
SPACES = st.sampled_from(["", ",0", ",1", ", 2 : i32", ', "gpu"'])
TYPES = st.recursive(
    SCALARS
    | st.sampled_from(["index", "none", "vector<[4] x 2xf32>", "tensor< * x i8>"])
    | joined("complex", "<", SCALARS, ">")
    | joined(st.sampled_from(["tensor", "memref"]), "<", SHAPES, SCALARS, SPACES, ">"),
    lambda inner: (
        joined("tuple", "<", several(inner), ">")
        | joined("(", several(inner), ")", "->", "(", several(inner), ")")
    ),
    max_leaves=4,
)
DECIMALS = st.builds(
    "{}{:.{}e}".format,
    st.sampled_from(["", "-"]),
    st.floats(0, 1e7) | st.floats(0, 1e300) | st.floats(0, 1e-3),
    st.integers(1, 17),
)
BYTES = st.integers(-128, 255).flatmap(lambda n: st.sampled_from([str(n), hex(n)]))
STRINGS = st.lists(st.sampled_from([*"a é'/", r"\n", r"\"", r"\\", r"\41", r"\ff"]), max_size=4)
NAMES = st.sampled_from(["a", '"b"', '"c d"', "e.f"])
ATTRIBUTES = st.recursive(
    TYPES
    | DECIMALS
    | BYTES
    | joined(DECIMALS, ":", FLOAT_TYPES)
    | joined(st.integers(0, 2**16 - 1).map(hex), ":", FLOAT_TYPES)
    | joined(BYTES, ":", st.sampled_from(["i8", "si16", "index", "i64"]))
    | st.sampled_from(["unit", "true", "1 : i1", "200 : ui8", "array< i8 >", '@"f" :: @"a b"'])
    | STRINGS.map(lambda parts: f'"{"".join(parts)}"')
    | joined("array", "<", "i16", ":", several(BYTES, 1), ">")
    | joined("array", "<", "f32", ":", several(DECIMALS, 1), ">"),
    lambda inner: (
        joined("[", several(inner), "]")
        | st.dictionaries(NAMES, inner, max_size=3).map(
            lambda entries: "{" + ",".join(map("=".join, entries.items())) + "}"
        )
    ),
    max_leaves=4,
)


@pytest.mark.mlir
@settings(max_examples=40)
@given(st.lists(ATTRIBUTES, min_size=15, max_size=15))
def test_the_spelling_is_that_of_mlir_opt(texts):
    tool = package_directory(None).parents[2] / "bin/mlir-opt"
    flags = "--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-local-scope"
    ir = "".join(f'"x.op"() {{a = {text}}} : () -> ()\n' for text in texts)
    done = subprocess.run([tool, *flags], input=ir, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    printed = [op.attributes["a"] for op in parse(done.stdout).children()]
    assert [spelled(text, "attribute") for text in texts] == printed
    assert [spelled(text, "attribute") for text in printed] == printed


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("5", "5 : i64"),
        ("255 : i8", "-1 : i8"),
        ("1.0:f32", "1.000000e+00 : f32"),
        ("0.1 : f16", "9.997550e-02 : f16"),
        ("1234567.0 : f32", "0x4996B438 : f32"),
        ("1.0e-7", "9.9999999999999995E-8 : f64"),
        ('{z=[1,2.5],"a"=unit}', "{a, z = [1, 2.500000e+00]}"),
        ("(i32)->(memref<2 x f32,0>)", "(i32) -> memref<2xf32>"),
    ],
)
def test_examples(text, printed):
    assert spelling(text, "attribute") == (printed, True)


@pytest.mark.parametrize("text", ["!x.t< a,b >", "affine_map<(i)->(i)>", "[" * 900 + "]" * 900])
def test_what_only_mlir_can_normalize_stays(text):
    assert spelling(text, "attribute") == (text, False)


@pytest.mark.parametrize(
    "text",
    ["fail", "I32", "tuple<i32", "1 : f32", "1.5 : i32", "-1 : ui8", "#map", "{a, a}", "1 2"],
)
def test_what_mlir_rejects_is_refused(text):
    with pytest.raises(SpellingError):
        spelled(text, "attribute")
