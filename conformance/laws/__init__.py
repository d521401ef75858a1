"""The laws, by id. Each module of this package registers its own."""

import pkgutil
from importlib import import_module

from conformance.evidence.violation import Violation
from conformance.laws.law import REGISTRY, Law
from refmodel.case import DRIVERS

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)

LAWS: dict[str, Law] = dict(
    sorted(REGISTRY.items(), key=lambda item: (DRIVERS.index(item[1].driver), item[0]))
)

__all__ = ["LAWS", "Law", "Violation"]
