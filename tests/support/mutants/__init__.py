"""Deliberately broken drivers, which measure the suite. Each module in `bugs/` registers its own.

With `tests/support/` on the path, each is also an implementation: `--impl py:mutants:NAME`.
"""

import pkgutil
from importlib import import_module

from mutants import bugs
from mutants.mutant import MUTANTS

for _module in pkgutil.iter_modules(bugs.__path__):
    import_module(f"{bugs.__name__}.{_module.name}")

globals().update(MUTANTS)
