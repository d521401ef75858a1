"""The laws, by id. Each module of this package registers its own."""

import pkgutil
from importlib import import_module

from conformance.evidence.violation import Violation
from conformance.laws.law import REGISTRY, Harm, Law
from refmodel.case import DRIVERS

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)

LAWS: dict[str, Law] = dict(
    sorted(REGISTRY.items(), key=lambda item: (DRIVERS.index(item[1].driver), item[0]))
)

__all__ = ["LAWS", "Harm", "Law", "Violation", "harm_of", "sentence_for"]


def harm_of(id: str) -> Harm:
    """A finding may be a mere difference, or come from the report of a release with other laws."""
    return LAWS[id].harm if id in LAWS else Harm.UNKNOWN


def sentence_for(id: str) -> str:
    return LAWS[id].if_broken if id in LAWS else f"The law {id} is broken."
