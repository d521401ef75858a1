"""`verify` reads what `mlir-opt` reads in generic form."""

from pathlib import Path

from click.testing import CliRunner

from conformance.cli import main
from harness_kit import cli

INPUTS = Path(__file__).with_name("inputs")


def test_each_part_of_a_split_file_stands_alone():
    assert cli("verify", INPUTS / "split-valid.mlir").exit_code == 1
    assert cli("verify", "--split-input-file", INPUTS / "split-valid.mlir").exit_code == 0
    result = cli("verify", "--split-input-file", INPUTS / "split-invalid.mlir")
    assert result.exit_code == 1
    assert "split-invalid.mlir:3:9: error: use of undeclared" in result.output


def test_the_rarer_syntax():
    assert cli("verify", INPUTS / "syntax.mlir").output.endswith("not checked: x.op, x.use\n")


def test_only_registered_ops_are_ok():
    def verified(text):
        return CliRunner().invoke(main, ["verify", "-"], input=text).output

    assert verified('"hi.op"() : () -> i32') == "<stdin>: ok\n"
    assert "ok" not in verified('"arith.addi"() : () -> i32')
    assert verified('"hi.op"() : () -> I32').startswith("<stdin>:1:19: error: 'I32' is no type")


def test_stdin():
    text = '\n"hi.yield"() : () -> ()\n"hi.op"() : () -> ()'
    result = CliRunner().invoke(main, ["verify", "-"], input=text)
    assert (result.exit_code, result.output[:19]) == (1, "<stdin>:2:1: error:")
