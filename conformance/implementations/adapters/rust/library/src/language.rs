//! Patterns as data. `docs/cases.md` says what each guard, step and reference means.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Pattern {
    pub name: String,
    pub root: Option<String>,
    #[serde(default)]
    pub guards: Vec<Guard>,
    #[serde(default)]
    pub steps: Vec<Step>,
    #[serde(default = "one")]
    pub benefit: u16,
    #[serde(default)]
    pub converter: bool,
    #[serde(default)]
    pub bounded: bool,
}

fn one() -> u16 {
    1
}

impl Pattern {
    /// The names of the ops that its steps create.
    pub fn created_names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match step {
            Step::Create(create) => Some(create.name.as_str()),
            _ => None,
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OpRef {
    #[default]
    Root,
    Created {
        step: usize,
    },
    Definer {
        values: Box<Values>,
    },
    User {
        #[serde(default)]
        op: Box<OpRef>,
    },
    Parent {
        #[serde(default)]
        op: Box<OpRef>,
    },
    Last {
        block: Box<BlockRef>,
    },
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BlockRef {
    Body {
        #[serde(default)]
        op: OpRef,
        #[serde(default)]
        region: usize,
        #[serde(default)]
        index: usize,
    },
    BlockOf {
        #[serde(default)]
        op: OpRef,
    },
    Successor {
        #[serde(default)]
        op: OpRef,
        #[serde(default)]
        index: usize,
    },
    CreatedBlock {
        step: usize,
    },
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PlaceRef {
    Before {
        #[serde(default)]
        op: OpRef,
    },
    After {
        #[serde(default)]
        op: OpRef,
    },
    Start {
        block: BlockRef,
    },
    End {
        block: BlockRef,
    },
}

impl Default for PlaceRef {
    fn default() -> Self {
        Self::Before { op: OpRef::Root }
    }
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Values {
    Operands {
        #[serde(default)]
        op: OpRef,
    },
    Results {
        #[serde(default)]
        op: OpRef,
    },
    Arguments {
        block: BlockRef,
    },
    Adaptor,
    Pick {
        values: Box<Values>,
        #[serde(default)]
        index: usize,
    },
    Group {
        #[serde(default)]
        values: Vec<Values>,
    },
    Regroup {
        values: Box<Values>,
        like: Box<Types>,
    },
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Types {
    TypesOf {
        values: Values,
    },
    Converted {
        values: Values,
    },
    #[serde(untagged)]
    Named(String),
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Guard {
    Named {
        names: Vec<String>,
        #[serde(default)]
        op: OpRef,
    },
    HasAttribute {
        name: String,
        value: Option<String>,
        #[serde(default)]
        op: OpRef,
    },
    HasBlocks {
        #[serde(default)]
        counts: Vec<usize>,
        #[serde(default)]
        op: OpRef,
    },
    SameTypes {
        #[serde(default)]
        left: Vec<Types>,
        #[serde(default)]
        right: Vec<Types>,
    },
    Overlap {
        left: Values,
        right: Values,
    },
    Unused {
        values: Values,
    },
    Not {
        guard: Box<Guard>,
    },
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    Create(Create),
    Insert {
        op: OpRef,
        #[serde(default)]
        at: PlaceRef,
    },
    Clone {
        #[serde(default)]
        op: OpRef,
        #[serde(default)]
        at: PlaceRef,
    },
    Replace {
        #[serde(default)]
        values: Vec<Values>,
        #[serde(default)]
        op: OpRef,
    },
    ReplaceUses(Uses),
    ReplaceUsesIf(Uses),
    ReplaceUsesExcept(Uses),
    Erase {
        #[serde(default)]
        op: OpRef,
    },
    Modify(Modify),
    MoveOp {
        to: PlaceRef,
        #[serde(default)]
        op: OpRef,
    },
    CreateBlock(CreateBlock),
    EraseBlock {
        block: BlockRef,
    },
    SplitBlock {
        #[serde(default)]
        at: PlaceRef,
    },
    InlineBlock {
        block: BlockRef,
        #[serde(default)]
        arguments: Vec<Values>,
        #[serde(default)]
        at: PlaceRef,
    },
    MoveBlock {
        block: BlockRef,
        before: BlockRef,
    },
    InlineRegion(Transfer),
    CloneRegion(Transfer),
    Fail,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Create {
    pub name: String,
    pub operands: Vec<Values>,
    pub types: Vec<Types>,
    pub like: Option<OpRef>,
    pub attributes: BTreeMap<String, String>,
    pub properties: BTreeMap<String, String>,
    pub successors: Vec<BlockRef>,
    pub regions: usize,
    pub at: PlaceRef,
    pub detached: bool,
}

/// The fields of the three steps that replace uses.
#[derive(Deserialize)]
pub struct Uses {
    pub value: Values,
    #[serde(default)]
    pub values: Vec<Values>,
    #[serde(default)]
    pub users: Vec<String>,
    #[serde(default)]
    pub op: OpRef,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Modify {
    pub op: OpRef,
    pub attributes: BTreeMap<String, Option<String>>,
    pub properties: BTreeMap<String, Option<String>>,
    pub operands: Option<Vec<Values>>,
    pub successors: Option<Vec<BlockRef>>,
    pub sync_function_type: bool,
    pub cancel: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CreateBlock {
    pub op: OpRef,
    pub region: usize,
    pub before: Option<BlockRef>,
    pub types: Vec<Types>,
}

/// The fields of the two steps that take the blocks of a region elsewhere.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Transfer {
    pub op: OpRef,
    pub region: usize,
    pub into: OpRef,
    pub into_region: usize,
    pub before: Option<BlockRef>,
}
