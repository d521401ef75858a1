//! pliron's IR, behind the library's traits.

use std::ops::{Deref, DerefMut};

use conformance_adapter::{Builder, Contents, Entries, Ir, NewOp, Origin};
use pliron::attribute::AttributeDict;
use pliron::basic_block::BasicBlock;
use pliron::builtin::attributes::StringAttr;
use pliron::builtin::op_interfaces::SymbolOpInterface;
use pliron::context::{Context, Ptr};
use pliron::identifier::Identifier;
use pliron::linked_list::ContainsLinkedList;
use pliron::location::Location;
use pliron::op::op_cast;
use pliron::operation::Operation;
use pliron::r#type::{TypeHandle, Typed};
use pliron::value::{DefiningEntity, Value};

use crate::ops::{TestType, info_for};

const NAME: Identifier = Identifier::new("name");
const ENTRIES: Identifier = Identifier::new("entries");

/// `C` is a shared or a mutable reference to the context.
pub struct Pliron<C>(pub C);

pub fn id_at(location: &Location) -> Option<String> {
    match location {
        Location::Named { name, .. } => Some(name.clone()),
        _ => None,
    }
}

fn location(id: &str) -> Location {
    Location::Named {
        name: id.into(),
        child_loc: Box::new(Location::Unknown),
    }
}

pub fn handles(ctx: &Context, types: &[String]) -> Vec<TypeHandle> {
    types
        .iter()
        .map(|text| TestType::get(ctx, text.clone()).into())
        .collect()
}

/// A block argument has no location of its own, so its block has the id under this key.
fn argument_key(index: usize) -> Identifier {
    identifier(format!("id{index}"))
}

fn identifier(text: String) -> Identifier {
    Identifier::try_new(text).expect("it has only letters and digits")
}

fn text<'a>(attributes: &'a AttributeDict, key: &Identifier) -> &'a str {
    attributes
        .get::<StringAttr>(key)
        .map_or("", StringAttr::as_ref)
}

impl<C: Deref<Target = Context>> Ir for Pliron<C> {
    type Op = Ptr<Operation>;
    type Block = Ptr<BasicBlock>;
    type Value = Value;

    fn name(&self, op: Self::Op) -> String {
        text(&op.deref(&self.0).attributes, &NAME).into()
    }

    fn id(&self, op: Self::Op) -> String {
        id_at(op.deref(&self.0).loc()).unwrap_or_default()
    }

    fn entries(&self, op: Self::Op) -> Entries {
        Entries::decode(text(&op.deref(&self.0).attributes, &ENTRIES))
    }

    fn operands(&self, op: Self::Op) -> Vec<Value> {
        op.deref(&self.0).operands().collect()
    }

    fn results(&self, op: Self::Op) -> Vec<Value> {
        op.deref(&self.0).results().collect()
    }

    fn successors(&self, op: Self::Op) -> Vec<Self::Block> {
        op.deref(&self.0).successors().collect()
    }

    fn regions(&self, op: Self::Op) -> Vec<Vec<Self::Block>> {
        let ctx = &*self.0;
        op.deref(ctx)
            .regions()
            .map(|region| region.deref(ctx).iter(ctx).collect())
            .collect()
    }

    fn block_of(&self, op: Self::Op) -> Option<Self::Block> {
        op.deref(&self.0).get_parent_block()
    }

    fn parent(&self, op: Self::Op) -> Option<Self::Op> {
        op.deref(&self.0).get_parent_op(&self.0)
    }

    fn ops(&self, block: Self::Block) -> Vec<Self::Op> {
        block.deref(&self.0).iter(&self.0).collect()
    }

    fn arguments(&self, block: Self::Block) -> Vec<Value> {
        block.deref(&self.0).arguments().collect()
    }

    fn type_of(&self, value: Value) -> String {
        let ty = value.get_type(&self.0).deref(&self.0);
        ty.downcast_ref::<TestType>()
            .expect("cases have no other type")
            .text
            .clone()
    }

    fn origin(&self, value: Value) -> Origin<Self::Op> {
        let index = value.find_index(&self.0);
        match value.defining_entity() {
            DefiningEntity::Op(op) => Origin::Result { op, index },
            DefiningEntity::Block(block) => {
                let id = text(&block.deref(&self.0).attributes, &argument_key(index)).into();
                Origin::Argument { id, index }
            }
        }
    }

    fn users(&self, value: Value) -> Vec<Self::Op> {
        value
            .uses(&self.0)
            .iter()
            .map(|each| each.user_op())
            .collect()
    }
}

impl<C: DerefMut<Target = Context>> Builder for Pliron<C> {
    fn new_op(&mut self, new: &NewOp) -> Self::Op {
        let (info, types) = (info_for(new.name), handles(&self.0, new.types));
        let op = Operation::new(&mut self.0, info, types, vec![], vec![], new.regions);
        op.deref_mut(&self.0)
            .attributes
            .set(NAME, StringAttr::from(new.name));
        self.set_id(op, new.id);
        op
    }

    fn set_contents(&mut self, op: Self::Op, contents: &Contents<Self>) {
        let ctx = &*self.0;
        for _ in self.operands(op) {
            Operation::pop_operand(op, ctx);
        }
        for &operand in &contents.operands {
            Operation::push_operand(op, ctx, operand);
        }
        for _ in self.successors(op) {
            Operation::pop_successor(op, ctx);
        }
        for &successor in &contents.successors {
            Operation::push_successor(op, ctx, successor);
        }
        let entries = StringAttr::from(contents.entries.encode());
        op.deref_mut(ctx).attributes.set(ENTRIES, entries);
        if let Some(symbol) = op_cast::<dyn SymbolOpInterface>(&*Operation::get_op_dyn(op, ctx)) {
            // pliron's modules need a name, and its names allow few characters.
            let name = contents
                .entries
                .get("sym_name")
                .cloned()
                .unwrap_or(self.id(op));
            let hex: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
            symbol.set_symbol_name(&mut self.0, identifier(format!("s{hex}")));
        }
    }

    fn set_id(&mut self, op: Self::Op, id: &str) {
        op.deref_mut(&self.0).set_loc(location(id));
    }

    fn set_argument_ids(&mut self, block: Self::Block, ids: &[String]) {
        for (index, id) in ids.iter().enumerate() {
            let id = StringAttr::from(id.as_str());
            block
                .deref_mut(&self.0)
                .attributes
                .set(argument_key(index), id);
        }
    }

    /// pliron blames a block for a missing terminator, so a block has the id of its op.
    fn append_block(&mut self, op: Self::Op, region: usize, types: &[String]) -> Self::Block {
        let types = handles(&self.0, types);
        let block = BasicBlock::new(&mut self.0, None, types);
        let ctx = &*self.0;
        block.deref_mut(ctx).set_loc(location(&self.id(op)));
        let region = op.deref(ctx).get_region(region);
        block.insert_at_back(region, ctx);
        block
    }

    fn append_op(&mut self, block: Self::Block, op: Self::Op) {
        op.insert_at_back(block, &self.0);
    }
}
