//! The steps, as calls of the greedy drivers' rewriter.

use conformance_adapter::{self as library, Builder as _, Contents, Place, RegionPlace, decline};
use midenc_hir::{BlockRef, OperationRef, ProgramPoint, Rewriter, RewriterExt, ValueRef};

use crate::ir::{Midenc, region};
use crate::texts;

pub struct Steps<'a>(pub &'a mut dyn Rewriter);

/// The block, and the op that follows the place, if any does.
fn resolve(place: Place<Midenc>) -> (BlockRef, Option<OperationRef>) {
    let block_of = |op: OperationRef| op.parent().expect("a place is in a block");
    match place {
        Place::Before(op) => (block_of(op), Some(op)),
        Place::After(op) => (block_of(op), op.next()),
        Place::Start(block) => (block, block.borrow().front()),
        Place::End(block) => (block, None),
    }
}

fn each_given(values: &[ValueRef]) -> Vec<Option<ValueRef>> {
    values.iter().copied().map(Some).collect()
}

impl library::Rewriter<Midenc> for Steps<'_> {
    fn insert(&mut self, _: &mut Midenc, op: OperationRef, at: Place<Midenc>) {
        self.0.set_insertion_point(match at {
            Place::Before(op) => ProgramPoint::before(op),
            Place::After(op) => ProgramPoint::after(op),
            Place::Start(block) => ProgramPoint::at_start_of(block),
            Place::End(block) => ProgramPoint::at_end_of(block),
        });
        self.0.insert(op);
    }

    fn replace(&mut self, _: &mut Midenc, op: OperationRef, values: &[ValueRef]) {
        self.0.replace_op_with_values(op, &each_given(values));
    }

    fn erase(&mut self, _: &mut Midenc, op: OperationRef) {
        self.0.erase_op(op);
    }

    fn modify(&mut self, ir: &mut Midenc, op: OperationRef, new: &Contents<Midenc>, cancel: bool) {
        let modification = self.0.modify_op_in_place(op);
        ir.set_contents(op, new);
        if cancel {
            modification.cancel();
        }
    }

    fn replace_uses(&mut self, _: &mut Midenc, old: ValueRef, new: ValueRef) {
        self.0.replace_all_uses_of_value_with(old, new);
    }

    fn replace_uses_if(
        &mut self,
        _: &mut Midenc,
        old: ValueRef,
        new: ValueRef,
        users: &[OperationRef],
    ) {
        self.0
            .maybe_replace_uses_of_value_with(old, new, |each| users.contains(&each.owner));
    }

    fn replace_uses_except(
        &mut self,
        _: &mut Midenc,
        old: ValueRef,
        new: ValueRef,
        spared: OperationRef,
    ) {
        self.0.replace_all_uses_except(old, new, &[spared]);
    }

    fn move_op(&mut self, _: &mut Midenc, op: OperationRef, to: Place<Midenc>) {
        if let Place::After(previous) = to {
            return self.0.move_op_after(op, previous);
        }
        match resolve(to) {
            (_, Some(next)) => self.0.move_op_before(op, next),
            (block, None) => self.0.move_op_to_end(op, block),
        }
    }

    fn create_block(
        &mut self,
        _: &mut Midenc,
        at: RegionPlace<Midenc>,
        types: &[String],
    ) -> BlockRef {
        let types = texts::types(types);
        match at {
            RegionPlace::Before(block) => self.0.create_block_before(block, &types),
            RegionPlace::End { op, region: index } => {
                self.0.create_block(region(op, index), None, &types)
            }
        }
    }

    fn erase_block(&mut self, _: &mut Midenc, block: BlockRef) {
        self.0.erase_block(block);
    }

    fn split_block(&mut self, _: &mut Midenc, at: Place<Midenc>) -> BlockRef {
        match resolve(at) {
            (block, Some(next)) => self.0.split_block(block, next),
            (_, None) => decline("no call splits a block at its end"),
        }
    }

    fn inline_block(
        &mut self,
        _: &mut Midenc,
        block: BlockRef,
        at: Place<Midenc>,
        values: &[ValueRef],
    ) {
        let (destination, next) = resolve(at);
        self.0
            .inline_block_before(block, destination, next, &each_given(values));
    }

    fn move_block(&mut self, _: &mut Midenc, block: BlockRef, before: BlockRef) {
        self.0.move_block_before(block, before);
    }

    fn inline_region(
        &mut self,
        _: &mut Midenc,
        op: OperationRef,
        index: usize,
        to: RegionPlace<Midenc>,
    ) {
        let destination = match to {
            RegionPlace::Before(block) => block.parent().filter(|_| block.prev().is_none()),
            RegionPlace::End { op, region: index } => {
                Some(region(op, index)).filter(|each| each.borrow().is_empty())
            }
        };
        match destination {
            Some(destination) => self.0.inline_region_before(region(op, index), destination),
            None => decline("a region can be inlined only at the start of another"),
        }
    }
}
