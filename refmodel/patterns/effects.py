"""What a step does, in terms of its own references. Laws know a step by this alone."""

from __future__ import annotations

from typing import NamedTuple

from refmodel.patterns import references as ref
from refmodel.patterns.references import BlockRef, OpRef, Place, Values, nodes_in

_WAYS_OUT = (
    *(ref.Definer, ref.User, ref.Parent, ref.BlockOf, ref.Successor),
    *(ref.Operands, ref.Adaptor, ref.Produced, ref.Before, ref.After, ref.Here),
)


class Effects(NamedTuple):
    """A step sets the fields that apply to it, and does nothing else to the IR."""

    # Ops.
    makes: str | None = None  # The name of an op that it builds.
    folds: bool = False  # That op may fold away as it is built.
    copies: OpRef | None = None  # It clones this op, or a region of it.
    moves: OpRef | None = None
    places_at: Place | None = None  # Where the ops that it inserts or moves come to stand.
    removes: OpRef | None = None
    replaces: bool = False  # The removed op's users get other values.
    modifies: OpRef | None = None  # In place, and for good.

    # Uses.
    operands: tuple[Values, ...] | None = None  # Of the op that the step makes or modifies.
    successors: tuple[BlockRef, ...] = ()  # Likewise.
    redirects_uses: Values | None = None
    picks_uses: bool = False  # It redirects or drops only some uses.

    # Blocks.
    adds_blocks: OpRef | BlockRef | Place | None = None  # To that op, or else beside that.
    moves_blocks: BlockRef | None = None  # That block, and perhaps the others of its region.
    removes_block: BlockRef | None = None
    converts: BlockRef | None = None  # That block's signature, and perhaps the others' too.

    # The pattern's own course.
    legalizes: bool = False  # Other patterns may run before it returns.
    fails: bool = False

    @property
    def reaches_beyond_root(self) -> bool:
        """Whether the step may touch IR that is neither new nor the root nor within the root."""
        touched = self.moves, self.removes, self.modifies, self.moves_blocks, self.removes_block
        parts = filter(None, (*touched, self.adds_blocks, self.converts, self.redirects_uses))
        return any(isinstance(each, _WAYS_OUT) for part in parts for each in nodes_in(part))

    @property
    def changes_blocks(self) -> bool:
        return bool(self.adds_blocks or self.moves_blocks or self.removes_block)

    @property
    def adds_blocks_beside(self) -> bool:
        """Whether the step may add a block to a region that it does not name, as by a split."""
        return self.adds_blocks is not None and not isinstance(self.adds_blocks, OpRef)
