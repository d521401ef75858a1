"""What each release of MLIR can do, for when no adapter is at hand to say so."""

from refmodel.capabilities import ALL, Capabilities

RELEASES = (19, 20, 21, 22)

ADDED = {
    20: {
        "greedy:no-fold",
        "greedy:keep-constants",
        "conversion:one-to-n",
        "conversion:keep-casts",
        "step:replace_with_multiple",
    },
    21: {"conversion:remap-to-n"},
    22: {
        "conversion:no-rollback",
        "conversion:replace-uses",
        "conversion:fold-never",
        "conversion:fold-after-patterns",
        "conversion:one-to-one-patterns",
        "conversion:convert-once",
    },
}


def capabilities_of(release: int) -> Capabilities:
    return ALL.difference(*(added for later, added in ADDED.items() if later > release))
