//! The test ops. pliron looks only at an op's interfaces, so the kinds that have the same ones
//! share a type here, and each op has its name in an attribute.

use std::any::TypeId;
use std::ops::Range;

use conformance_adapter::{Ir, dialect};
use pliron::builtin::op_interfaces::{
    BranchOpInterface, IsTerminatorInterface, IsolatedFromAboveInterface, NoTerminatorInterface,
    RegionKind, RegionKindInterface, SingleBlockRegionInterface, SymbolOpInterface,
};
use pliron::builtin::ops::ModuleOp;
use pliron::common_traits::Verify;
use pliron::context::{Context, Ptr};
use pliron::derive::{op_interface_impl, pliron_op, pliron_type};
use pliron::op::{Op, OpObj};
use pliron::operation::Operation;
use pliron::result::Result;
use pliron::value::Value;
use pliron::verify_error;

use crate::ir::Pliron;

#[pliron_type(
    name = "test.type",
    format = "$text",
    generate_get = true,
    verifier = "succ"
)]
#[derive(Debug, Eq, Hash, PartialEq)]
pub struct TestType {
    pub text: String,
}

#[pliron_op(name = "test.plain", format)]
pub struct PlainOp;

#[pliron_op(name = "test.isolated", format, interfaces = [IsolatedFromAboveInterface])]
pub struct IsolatedOp;

#[pliron_op(name = "test.symbol", format, interfaces = [IsolatedFromAboveInterface, SymbolOpInterface])]
pub struct SymbolOp;

#[pliron_op(name = "test.graph", format, interfaces = [NoTerminatorInterface])]
pub struct GraphOp;

#[pliron_op(name = "test.terminator", format, interfaces = [IsTerminatorInterface])]
pub struct TerminatorOp;

#[pliron_op(name = "test.branch", format, interfaces = [IsTerminatorInterface])]
pub struct BranchOp;

pub fn info_for(name: &str) -> (fn(Ptr<Operation>) -> OpObj, TypeId) {
    match dialect::kind(name) {
        dialect::MODULE => ModuleOp::get_concrete_op_info(),
        dialect::FUNC => SymbolOp::get_concrete_op_info(),
        "func" => IsolatedOp::get_concrete_op_info(),
        "graph" => GraphOp::get_concrete_op_info(),
        "yield" | "jump" => TerminatorOp::get_concrete_op_info(),
        "br" | "cond_br" => BranchOp::get_concrete_op_info(),
        _ => PlainOp::get_concrete_op_info(),
    }
}

fn check(op: Ptr<Operation>, ctx: &Context) -> Result<()> {
    dialect::check(&Pliron(ctx), op)
        .map_err(|complaint| verify_error!(op.deref(ctx).loc(), "{complaint}"))
}

macro_rules! verified_by_check {
    ($($op:ty),*) => {$(
        impl Verify for $op {
            fn verify(&self, ctx: &Context) -> Result<()> {
                check(self.get_operation(), ctx)
            }
        }
    )*};
}

verified_by_check!(
    PlainOp,
    IsolatedOp,
    SymbolOp,
    GraphOp,
    TerminatorOp,
    BranchOp
);

#[op_interface_impl]
impl RegionKindInterface for GraphOp {
    fn get_region_kind(&self, _: usize) -> RegionKind {
        RegionKind::Graph
    }
}

#[op_interface_impl]
impl SingleBlockRegionInterface for GraphOp {
    /// pliron's rule, but a region of a `graph` may also be empty.
    fn verify(op: &dyn Op, ctx: &Context) -> Result<()> {
        let regions = Pliron(ctx).regions(op.get_operation());
        if regions.iter().all(|blocks| blocks.len() <= 1) {
            return Ok(());
        }
        <ModuleOp as SingleBlockRegionInterface>::verify(op, ctx)
    }
}

#[op_interface_impl]
impl BranchOpInterface for BranchOp {
    fn verify_successor_operand_layout(&self, ctx: &Context) -> Result<()> {
        check(self.get_operation(), ctx)
    }

    fn successor_operand_range(&self, ctx: &Context, successor: usize) -> Range<usize> {
        let contents = Pliron(ctx).contents(self.get_operation());
        let count = contents.operands.len();
        match dialect::segments(&contents.entries, count) {
            Some(segments) if contents.successors.len() == 2 => segments[1 + successor].clone(),
            _ => 0..count,
        }
    }

    fn add_successor_operand(&self, _: &mut Context, _: usize, _: Value) -> usize {
        unimplemented!("only passes call this")
    }

    fn remove_successor_operand(&self, _: &mut Context, _: usize, _: usize) -> Value {
        unimplemented!("only passes call this")
    }
}
