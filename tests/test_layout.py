"""What import-linter's layers do not cover."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("refmodel", "strategies", "conformance")
    for path in (ROOT / package).rglob("*.py")
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_no_files_import_each_other_in_a_cycle():
    graph = {name: set(imported_by(path)) & MODULES.keys() for name, path in MODULES.items()}
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_conformance_keeps_its_modules_in_layers():
    loose = {path.name for path in (ROOT / "conformance").glob("*.py")}
    assert loose == {"__init__.py", "__main__.py", "errors.py"}


def test_no_pattern_has_a_possessive_group():
    """Python before 3.11.5, such as Debian 12's, matches those wrongly. Atomic groups work."""
    packages = (Path(__file__).parents[1] / name for name in ("refmodel", "conformance"))
    sources = (path for package in packages for path in package.rglob("*.py"))
    possessive = re.compile(r"\)([*+?]|\{[0-9,]+\})\+")
    assert [path.name for path in sources if possessive.search(path.read_text())] == []
