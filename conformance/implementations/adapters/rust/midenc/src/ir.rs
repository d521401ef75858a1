//! midenc-hir's IR, behind the library's traits.

use std::rc::Rc;

use conformance_adapter::{Builder, Contents, Entries, Ir, NewOp, Origin, decline, dialect};
use midenc_hir::dialects::builtin::attributes::StringAttr;
use midenc_hir::interner::Symbol;
use midenc_hir::{
    BlockArgument, BlockRef, Context, GenericOperationBuilder, OpBuilder, OperationName,
    OperationRef, PendingSuccessorInfo, RegionRef, Spanned, Value, ValueRef,
};

use crate::ops::STAND_IN;
use crate::texts;

const ENTRIES: &str = "entries";
const SEGMENTS: &str = "segments";

#[derive(Clone)]
pub struct Midenc(pub Rc<Context>);

/// The name that an op has in cases.
pub fn name_of(name: &OperationName) -> String {
    name.to_string().replace(STAND_IN, "")
}

pub fn region(op: OperationRef, index: usize) -> RegionRef {
    op.borrow().region(index).as_region_ref()
}

impl Midenc {
    pub fn registered(&self, name: &str) -> OperationName {
        let found = name.split_once('.').and_then(|(dialect, kind)| {
            let prefix = if dialect == "builtin" { STAND_IN } else { "" };
            let opcode = format!("{prefix}{kind}");
            let dialect = self.0.find_registered_dialect(Symbol::intern(dialect))?;
            let mut ops = dialect.registered_ops().iter();
            ops.find(|op| op.name().as_str() == opcode).cloned()
        });
        found.unwrap_or_else(|| decline("the case names an unregistered op"))
    }
}

/// As in midenc's own branches, group 0 has the op's own operands, and each successor has a group.
fn operand_groups(name: &str, contents: &Contents<Midenc>) -> Vec<Vec<ValueRef>> {
    let all = &contents.operands;
    match (
        dialect::kind(name),
        dialect::segments(&contents.entries, all.len()),
    ) {
        ("br", _) => vec![vec![], all.clone()],
        ("cond_br", Some(segments)) => segments.map(|each| all[each].to_vec()).into(),
        _ => {
            let passed = contents.successors.iter().map(|_| vec![]);
            [all.clone()].into_iter().chain(passed).collect()
        }
    }
}

impl Ir for Midenc {
    type Op = OperationRef;
    type Block = BlockRef;
    type Value = ValueRef;

    fn name(&self, op: Self::Op) -> String {
        name_of(&op.name())
    }

    fn id(&self, op: Self::Op) -> String {
        texts::id(op.borrow().span())
    }

    /// A cast of the driver's has none. The `segments` of a `cond_br` are its groups of operands.
    fn entries(&self, op: Self::Op) -> Entries {
        let stored = op.borrow().get_typed_attribute::<StringAttr>(ENTRIES);
        let decoded = stored.map(|text| Entries::decode(text.borrow().as_str()));
        let mut entries = decoded.unwrap_or_default();
        if dialect::kind(&self.name(op)) == "cond_br" {
            let op = op.borrow();
            let sizes: Vec<_> = op
                .operands()
                .groups()
                .map(|each| each.len().to_string())
                .collect();
            let text = format!("array<i32: {}>", sizes.join(", "));
            entries.attributes.insert(SEGMENTS.into(), text);
        }
        entries
    }

    fn operands(&self, op: Self::Op) -> Vec<ValueRef> {
        let op = op.borrow();
        op.operands()
            .iter()
            .map(|each| each.borrow().as_value_ref())
            .collect()
    }

    fn results(&self, op: Self::Op) -> Vec<ValueRef> {
        op.borrow()
            .results()
            .iter()
            .map(|&each| each as ValueRef)
            .collect()
    }

    fn successors(&self, op: Self::Op) -> Vec<BlockRef> {
        op.borrow()
            .successors()
            .iter()
            .map(|each| each.successor())
            .collect()
    }

    fn regions(&self, op: Self::Op) -> Vec<Vec<BlockRef>> {
        let op = op.borrow();
        let regions = op.regions().iter();
        regions
            .map(|region| {
                region
                    .body()
                    .iter()
                    .map(|block| block.as_block_ref())
                    .collect()
            })
            .collect()
    }

    fn block_of(&self, op: Self::Op) -> Option<BlockRef> {
        op.parent()
    }

    fn parent(&self, op: Self::Op) -> Option<Self::Op> {
        op.parent_op()
    }

    fn ops(&self, block: BlockRef) -> Vec<Self::Op> {
        block
            .borrow()
            .body()
            .iter()
            .map(|op| op.as_operation_ref())
            .collect()
    }

    fn arguments(&self, block: BlockRef) -> Vec<ValueRef> {
        block.borrow().argument_values().collect()
    }

    fn type_of(&self, value: ValueRef) -> String {
        texts::of_type(value.borrow().ty())
    }

    fn origin(&self, value: ValueRef) -> Origin<Self::Op> {
        let position = |values: Vec<ValueRef>| values.iter().position(|&each| each == value);
        let value = value.borrow();
        if let Some(op) = value.get_defining_op() {
            let index = position(self.results(op)).expect("an op has its results");
            return Origin::Result { op, index };
        }
        let argument = value
            .downcast_ref::<BlockArgument>()
            .expect("it is no result");
        let index = position(self.arguments(argument.owner())).unwrap_or(argument.index());
        let id = texts::id(argument.span());
        Origin::Argument { id, index }
    }

    fn users(&self, value: ValueRef) -> Vec<Self::Op> {
        value.borrow().iter_uses().map(|each| each.owner).collect()
    }
}

impl Builder for Midenc {
    fn new_op(&mut self, new: &NewOp) -> Self::Op {
        let op = self.registered(new.name).alloc_default(self.0.clone());
        self.set_id(op, new.id);
        let silent = &mut OpBuilder::new(self.0.clone());
        let mut builder = GenericOperationBuilder::new(silent, op);
        builder.with_results(texts::types(new.types));
        for _ in 0..new.regions {
            builder.create_region();
        }
        op
    }

    fn set_contents(&mut self, mut op: Self::Op, contents: &Contents<Self>) {
        op.borrow_mut().successors_mut().clear();
        op.borrow_mut().operands_mut().clear();
        let silent = &mut OpBuilder::new(self.0.clone());
        let mut builder = GenericOperationBuilder::new(silent, op);
        builder.with_attr::<StringAttr, _>(ENTRIES, contents.entries.encode());
        for (group, values) in operand_groups(&self.name(op), contents)
            .into_iter()
            .enumerate()
        {
            builder.with_operands_in_group(group, values);
        }
        for (&block, operand_group) in contents.successors.iter().zip(1..) {
            builder.with_pending_successor(PendingSuccessorInfo {
                block,
                key: None,
                operand_group,
                successor_group: 0,
            });
        }
    }

    fn set_id(&mut self, mut op: Self::Op, id: &str) {
        op.borrow_mut().set_span(texts::span(id));
    }

    fn set_argument_ids(&mut self, block: BlockRef, ids: &[String]) {
        for (mut argument, id) in block.borrow().arguments().iter().copied().zip(ids) {
            argument.borrow_mut().set_span(texts::span(id));
        }
    }

    fn append_block(&mut self, op: Self::Op, index: usize, types: &[String]) -> BlockRef {
        let mut block = self.0.create_block_with_params(texts::types(types));
        block.borrow_mut().insert_at_end(region(op, index));
        block
    }

    fn append_op(&mut self, block: BlockRef, op: Self::Op) {
        op.insert_at_end(block);
    }
}
