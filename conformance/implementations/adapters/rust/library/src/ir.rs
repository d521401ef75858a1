//! The traits that a framework implements. Types and attribute values are MLIR's text.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

/// An op's attributes and properties. No driver reads them, so they may be stored as one string.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Entries {
    pub attributes: BTreeMap<String, String>,
    pub properties: BTreeMap<String, String>,
}

impl Entries {
    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("maps of strings are JSON")
    }

    pub fn decode(text: &str) -> Self {
        serde_json::from_str(text).expect("the text comes from `encode`")
    }

    /// The attribute of that name, or else the property.
    pub fn get(&self, name: &str) -> Option<&String> {
        self.attributes.get(name).or(self.properties.get(name))
    }
}

/// All of an op that a pattern may change in place.
pub struct Contents<I: Ir + ?Sized> {
    pub entries: Entries,
    pub operands: Vec<I::Value>,
    pub successors: Vec<I::Block>,
}

/// All of an op that stays as it was created. Its regions start empty.
pub struct NewOp<'a> {
    pub name: &'a str,
    pub id: &'a str,
    pub types: &'a [String],
    pub regions: usize,
}

pub enum Origin<Op> {
    Result { op: Op, index: usize },
    Argument { id: String, index: usize },
}

/// Where an op goes.
pub enum Place<I: Ir + ?Sized> {
    Before(I::Op),
    After(I::Op),
    Start(I::Block),
    End(I::Block),
}

/// Where a block goes.
pub enum RegionPlace<I: Ir + ?Sized> {
    Before(I::Block),
    End { op: I::Op, region: usize },
}

/// Reads the framework's IR.
pub trait Ir {
    type Op: Copy + Eq;
    type Block: Copy + Eq;
    type Value: Copy + Eq + Hash;

    fn name(&self, op: Self::Op) -> String;
    /// Empty for an op that has none, such as a hoisted constant.
    fn id(&self, op: Self::Op) -> String;
    fn entries(&self, op: Self::Op) -> Entries;
    fn operands(&self, op: Self::Op) -> Vec<Self::Value>;
    fn results(&self, op: Self::Op) -> Vec<Self::Value>;
    fn successors(&self, op: Self::Op) -> Vec<Self::Block>;
    /// The blocks of each region.
    fn regions(&self, op: Self::Op) -> Vec<Vec<Self::Block>>;
    fn block_of(&self, op: Self::Op) -> Option<Self::Block>;
    fn parent(&self, op: Self::Op) -> Option<Self::Op>;
    fn ops(&self, block: Self::Block) -> Vec<Self::Op>;
    fn arguments(&self, block: Self::Block) -> Vec<Self::Value>;
    fn type_of(&self, value: Self::Value) -> String;
    fn origin(&self, value: Self::Value) -> Origin<Self::Op>;
    /// One op for each use.
    fn users(&self, value: Self::Value) -> Vec<Self::Op>;

    fn definer(&self, value: Self::Value) -> Option<Self::Op> {
        match self.origin(value) {
            Origin::Result { op, .. } => Some(op),
            Origin::Argument { .. } => None,
        }
    }

    fn types_of(&self, values: &[Self::Value]) -> Vec<String> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    fn contents(&self, op: Self::Op) -> Contents<Self> {
        Contents {
            entries: self.entries(op),
            operands: self.operands(op),
            successors: self.successors(op),
        }
    }
}

/// Changes the framework's IR, and tells no driver or listener.
pub trait Builder: Ir {
    /// An op that is in no block, and has empty contents.
    fn new_op(&mut self, op: &NewOp) -> Self::Op;
    fn set_contents(&mut self, op: Self::Op, contents: &Contents<Self>);
    fn set_id(&mut self, op: Self::Op, id: &str);
    fn set_argument_ids(&mut self, block: Self::Block, ids: &[String]);
    fn append_block(&mut self, op: Self::Op, region: usize, types: &[String]) -> Self::Block;
    fn append_op(&mut self, block: Self::Block, op: Self::Op);
}

/// The calls that steps make. An adapter implements those of the steps that it declares.
#[expect(unused_variables)]
pub trait Rewriter<I: Builder> {
    /// For `create` and `insert`, and for the copy that `clone` makes.
    fn insert(&mut self, ir: &mut I, op: I::Op, at: Place<I>);
    fn replace(&mut self, ir: &mut I, op: I::Op, values: &[I::Value]);
    fn erase(&mut self, ir: &mut I, op: I::Op);

    /// Gives the op these contents, within a modification that is finalized or cancelled.
    fn modify(&mut self, ir: &mut I, op: I::Op, contents: &Contents<I>, cancel: bool) {
        undeclared("modify")
    }

    /// A copy that is in no block.
    fn clone_op(&mut self, ir: &mut I, op: I::Op) -> I::Op {
        undeclared("clone")
    }

    fn replace_uses(&mut self, ir: &mut I, old: I::Value, new: I::Value) {
        undeclared("replace_uses")
    }

    fn replace_uses_if(&mut self, ir: &mut I, old: I::Value, new: I::Value, users: &[I::Op]) {
        undeclared("replace_uses_if")
    }

    fn replace_uses_except(&mut self, ir: &mut I, old: I::Value, new: I::Value, spared: I::Op) {
        undeclared("replace_uses_except")
    }

    fn move_op(&mut self, ir: &mut I, op: I::Op, to: Place<I>) {
        undeclared("move_op")
    }

    fn create_block(&mut self, ir: &mut I, at: RegionPlace<I>, types: &[String]) -> I::Block {
        undeclared("create_block")
    }

    fn erase_block(&mut self, ir: &mut I, block: I::Block) {
        undeclared("erase_block")
    }

    fn split_block(&mut self, ir: &mut I, at: Place<I>) -> I::Block {
        undeclared("split_block")
    }

    fn inline_block(&mut self, ir: &mut I, block: I::Block, at: Place<I>, values: &[I::Value]) {
        undeclared("inline_block")
    }

    fn move_block(&mut self, ir: &mut I, block: I::Block, before: I::Block) {
        undeclared("move_block")
    }

    fn inline_region(&mut self, ir: &mut I, op: I::Op, region: usize, to: RegionPlace<I>) {
        undeclared("inline_region")
    }

    /// Returns the copies of the region's blocks.
    fn clone_region(
        &mut self,
        ir: &mut I,
        op: I::Op,
        region: usize,
        to: RegionPlace<I>,
    ) -> Vec<I::Block> {
        undeclared("clone_region")
    }
}

fn undeclared(step: &str) -> ! {
    unimplemented!("this rewriter has no call for `step:{step}`")
}
