"""The example programs, shared by the tests of the parser and the verifier."""

from pathlib import Path


def examples(name):
    text = Path(__file__).with_name(f"{name}.mlir").read_text(encoding="utf-8")
    return text.split("// -----\n")[1:]


VALID, INVALID = examples("valid"), examples("invalid")


def nest(depth, name="hi.func"):
    opening = f'"{name}"() ({{\n'
    closing = '"hi.yield"() : () -> ()\n}) : () -> ()\n'
    return opening * depth + closing * depth
