//! Each recorded bug of pliron, shown by its API alone. A test passes while its bug is there.

use pliron::basic_block::BasicBlock;
use pliron::builtin::op_interfaces::{
    IsTerminatorInterface, NoTerminatorInterface, RegionKind, RegionKindInterface,
};
use pliron::builtin::types::UnitType;
use pliron::context::{Context, Ptr};
use pliron::derive::{op_interface_impl, pliron_op};
use pliron::irbuild::inserter::BlockInsertionPoint;
use pliron::irbuild::listener::DummyListener;
use pliron::irbuild::rewriter::{IRRewriter, Rewriter};
use pliron::op::Op;
use pliron::operation::{Operation, verify_operation};

#[pliron_op(name = "bugs.plain", format, verifier = "succ")]
struct PlainOp;

#[pliron_op(name = "bugs.jump", format, verifier = "succ", interfaces = [IsTerminatorInterface])]
struct JumpOp;

#[pliron_op(name = "bugs.graph", format, verifier = "succ")]
struct GraphOp;

#[op_interface_impl]
impl RegionKindInterface for GraphOp {
    fn get_region_kind(&self, _: usize) -> RegionKind {
        RegionKind::Graph
    }
}

#[op_interface_impl]
impl pliron::builtin::op_interfaces::SingleBlockRegionInterface for GraphOp {}

#[op_interface_impl]
impl NoTerminatorInterface for GraphOp {}

/// An op with one region of `N` empty blocks.
fn holder<T: Op, const N: usize>(ctx: &mut Context) -> (Ptr<Operation>, [Ptr<BasicBlock>; N]) {
    let op = Operation::new(ctx, T::get_concrete_op_info(), vec![], vec![], vec![], 1);
    let region = op.deref(ctx).get_region(0);
    let blocks = [(); N].map(|()| BasicBlock::new(ctx, None, vec![]));
    blocks
        .iter()
        .for_each(|block| block.insert_at_back(region, ctx));
    (op, blocks)
}

fn jump(ctx: &mut Context, from: Ptr<BasicBlock>, to: Vec<Ptr<BasicBlock>>) {
    Operation::new(ctx, JumpOp::get_concrete_op_info(), vec![], vec![], to, 0)
        .insert_at_back(from, ctx);
}

fn definer_and_user(ctx: &mut Context) -> (Ptr<Operation>, Ptr<Operation>) {
    let (info, types) = (
        PlainOp::get_concrete_op_info(),
        vec![UnitType::get(ctx).into()],
    );
    let definer = Operation::new(ctx, info, types, vec![], vec![], 0);
    let value = definer.deref(ctx).get_result(0);
    (
        definer,
        Operation::new(ctx, info, vec![], vec![value], vec![], 0),
    )
}

fn rewriter() -> IRRewriter<DummyListener> {
    IRRewriter::default()
}

#[test]
#[should_panic(expected = "being erased")]
fn blocks_erased_definitions_first() {
    let ctx = &mut Context::new();
    let (op, [entry, next]) = holder::<PlainOp, 2>(ctx);
    let (definer, user) = definer_and_user(ctx);
    definer.insert_at_back(entry, ctx);
    jump(ctx, entry, vec![next]);
    user.insert_at_back(next, ctx);
    jump(ctx, next, vec![]);
    verify_operation(op, ctx).unwrap();
    rewriter().erase_operation(ctx, op);
}

#[test]
#[should_panic(expected = "being erased")]
fn graph_erased_with_uses_left() {
    let ctx = &mut Context::new();
    let (op, [body]) = holder::<GraphOp, 1>(ctx);
    let (definer, user) = definer_and_user(ctx);
    user.insert_at_back(body, ctx);
    definer.insert_at_back(body, ctx);
    verify_operation(op, ctx).unwrap();
    rewriter().erase_operation(ctx, op);
}

#[test]
#[should_panic(expected = "Mark node itself is unlinked")]
fn block_before_itself_is_unlinked() {
    let ctx = &mut Context::new();
    let (_, [block]) = holder::<PlainOp, 1>(ctx);
    rewriter().move_block(ctx, block, BlockInsertionPoint::BeforeBlock(block));
}

#[test]
fn entry_block_may_have_predecessors() {
    let ctx = &mut Context::new();
    let (op, [entry]) = holder::<PlainOp, 1>(ctx);
    jump(ctx, entry, vec![entry]);
    assert!(verify_operation(op, ctx).is_ok());
}
