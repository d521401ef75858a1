"""Serves a `py:` object. This is a script, run by an interpreter that may not have the suite.

Usage: python -P host.py MODULE OBJECT SEARCH_FOLDER MSGSPEC_FOLDER
"""

import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).parents[2]


def load_package(name: str, folder: Path = ROOT) -> None:
    """Import the suite's own copy of a package, whatever else has its name."""
    spec = spec_from_file_location(name, folder / name / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules[name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)


def main(module: str, attribute: str, search_folder: str, msgspec_folder: str) -> None:
    # Whatever the object prints belongs in its log, not among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    # Nothing else of the suite's environment may stand in for what this interpreter lacks.
    if find_spec("msgspec") is None:
        try:
            load_package("msgspec", Path(msgspec_folder))
        except ImportError:  # The suite's own copy is for another version of Python.
            sys.exit(f"msgspec is missing: run `{sys.executable} -m pip install msgspec`")
    load_package("refmodel")
    load_package("conformance")
    # That package's own code starts adapters, and needs libraries that an adapter does not.
    sys.modules["conformance.implementations"] = package = ModuleType("implementations")
    package.__path__ = [str(Path(__file__).parent)]
    from conformance.errors import ImplementationError
    from conformance.implementations.protocol import serve

    if not module.startswith("conformance.implementations."):
        # The user's code may have a `conformance` package of its own.
        for name in [name for name in sys.modules if name.partition(".")[0] == "conformance"]:
            del sys.modules[name]
    if search_folder:
        sys.path.insert(0, search_folder)
    try:
        adapter = getattr(import_module(module), attribute, None)
    except ModuleNotFoundError as error:
        sys.exit(f"{error} in {sys.executable}")
    except ImplementationError as error:
        sys.exit(str(error))
    if adapter is None:
        sys.exit(f"the module {module} has no attribute {attribute!r}")
    for needed in ("capabilities", "run"):
        if not hasattr(adapter, needed):
            sys.exit(f"{module}:{attribute} has no `{needed}`")
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)  # IR is cyclic: collecting it often costs a third.
    serve(adapter, f"{module}:{attribute}", sys.stdin.buffer, replies)


if __name__ == "__main__":
    main(*sys.argv[1:])
