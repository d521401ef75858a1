//! The steps, as calls of pliron's rewriter.

use conformance_adapter::{Builder, Contents, Ir, Place, RegionPlace, Rewriter};
use pliron::basic_block::BasicBlock;
use pliron::context::{Context, Ptr};
use pliron::irbuild::cloning::{IrMapping, clone_operation, clone_region_into};
use pliron::irbuild::inserter::{BlockInsertionPoint, Inserter, OpInsertionPoint};
use pliron::irbuild::match_rewrite::MatchRewriter;
use pliron::irbuild::rewriter::Rewriter as _;
use pliron::operation::Operation;
use pliron::value::Value;

use crate::ir::{Pliron, handles};

type Edited<'a> = Pliron<&'a mut Context>;
type Op = Ptr<Operation>;
type Block = Ptr<BasicBlock>;

pub struct Steps<'a>(pub &'a mut MatchRewriter);

fn op_point(place: Place<Edited>) -> OpInsertionPoint {
    match place {
        Place::Before(op) => OpInsertionPoint::BeforeOperation(op),
        Place::After(op) => OpInsertionPoint::AfterOperation(op),
        Place::Start(block) => OpInsertionPoint::AtBlockStart(block),
        Place::End(block) => OpInsertionPoint::AtBlockEnd(block),
    }
}

fn block_point(ctx: &Context, place: RegionPlace<Edited>) -> BlockInsertionPoint {
    match place {
        RegionPlace::Before(block) => BlockInsertionPoint::BeforeBlock(block),
        RegionPlace::End { op, region } => {
            BlockInsertionPoint::AtRegionEnd(op.deref(ctx).get_region(region))
        }
    }
}

impl<'a> Rewriter<Edited<'a>> for Steps<'_> {
    fn insert(&mut self, ir: &mut Edited, op: Op, at: Place<Edited>) {
        self.0.set_insertion_point(op_point(at));
        self.0.insert_operation(ir.0, op);
    }

    fn replace(&mut self, ir: &mut Edited, op: Op, values: &[Value]) {
        self.0
            .replace_operation_with_values(ir.0, op, values.to_vec());
    }

    fn erase(&mut self, ir: &mut Edited, op: Op) {
        self.0.erase_operation(ir.0, op);
    }

    fn modify(
        &mut self,
        ir: &mut Edited<'a>,
        op: Op,
        contents: &Contents<Edited<'a>>,
        cancel: bool,
    ) {
        ir.set_contents(op, contents);
        if !cancel {
            self.0.mark_modified();
        }
    }

    fn clone_op(&mut self, ir: &mut Edited, op: Op) -> Op {
        clone_operation(op, ir.0, self.0, &mut IrMapping::new())
    }

    fn replace_uses(&mut self, ir: &mut Edited, old: Value, new: Value) {
        self.0.replace_value_uses_with(ir.0, old, new);
    }

    fn move_op(&mut self, ir: &mut Edited, op: Op, to: Place<Edited>) {
        self.0.move_operation(ir.0, op, op_point(to));
    }

    fn create_block(
        &mut self,
        ir: &mut Edited,
        at: RegionPlace<Edited>,
        types: &[String],
    ) -> Block {
        let (at, types) = (block_point(ir.0, at), handles(ir.0, types));
        self.0.create_block(ir.0, at, None, types)
    }

    fn erase_block(&mut self, ir: &mut Edited, block: Block) {
        self.0.erase_block(ir.0, block);
    }

    fn split_block(&mut self, ir: &mut Edited, at: Place<Edited>) -> Block {
        let at = op_point(at);
        let block = at.get_insertion_block(ir.0).expect("a place is in a block");
        self.0.split_block(ir.0, block, at, None)
    }

    fn move_block(&mut self, ir: &mut Edited, block: Block, before: Block) {
        self.0
            .move_block(ir.0, block, BlockInsertionPoint::BeforeBlock(before));
    }

    fn inline_region(&mut self, ir: &mut Edited, op: Op, region: usize, to: RegionPlace<Edited>) {
        let region = op.deref(ir.0).get_region(region);
        self.0.inline_region(ir.0, region, block_point(ir.0, to));
    }

    /// pliron clones only to the end of a region, so any other place takes a move as well.
    fn clone_region(
        &mut self,
        ir: &mut Edited,
        op: Op,
        region: usize,
        to: RegionPlace<Edited>,
    ) -> Vec<Block> {
        let (to, mapping) = (block_point(ir.0, to), &mut IrMapping::new());
        let (source, originals) = (op.deref(ir.0).get_region(region), &ir.regions(op)[region]);
        let destination = to
            .get_insertion_region(ir.0)
            .expect("a place is in a region");
        clone_region_into(source, destination, ir.0, self.0, mapping);
        let copies: Vec<_> = originals
            .iter()
            .map(|&each| mapping.lookup_block_or_default(each))
            .collect();
        if let BlockInsertionPoint::BeforeBlock(_) = to {
            for &copy in &copies {
                self.0.move_block(ir.0, copy, to);
            }
        }
        copies
    }
}
