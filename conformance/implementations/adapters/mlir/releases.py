"""What each release of MLIR can do, for when no adapter is at hand to say so."""

from refmodel.capabilities import ALL, Capabilities, granted

RELEASES = (19, 20, 21, 22, 23, 24)
"""The last is trunk."""

DEFAULT_RELEASE = 22

ADDED = {
    20: {
        "greedy:no-fold",
        "greedy:keep-constants",
        "conversion:one-to-n",
        "conversion:keep-casts",
        "step:replace_with_multiple",
        "walk",
    },
    21: {"conversion:remap-to-n"},
    22: {
        "conversion:no-rollback",
        "conversion:replace-uses",
        "conversion:fold-never",
        "conversion:fold-after-patterns",
        "conversion:convert-once",
        "conversion:value-rules",
        "step:convert_function",
        "step:legalize",
        "step:legalize_region",
    },
    23: {"no:inner-scope", "greedy:cse"},
    24: {"step:erase_operands"},
}
"""What the adapter for each release declares, beyond what the one before it does."""


def capabilities_of(release: int) -> Capabilities:
    later = (name for since, names in ADDED.items() if since > release for name in names)
    declared = ALL.union(*ADDED.values()).difference(later)
    return granted(declared)
