//! A case, with the fields that some Rust framework has a use for.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::language::Pattern;
use crate::{Ir, tree};

#[derive(Deserialize)]
pub struct Case {
    pub driver: Driver,
    pub ir: tree::Op,
    pub patterns: Vec<Pattern>,
    pub greedy: GreedyConfig,
    pub target: Target,
    pub converter: Converter,
    pub listener: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Driver {
    Verify,
    Greedy,
    Conversion,
    Walk,
}

#[derive(Deserialize)]
pub struct GreedyConfig {
    pub ops: Option<Vec<String>>,
    pub region: Option<RegionRef>,
    pub scope: Option<RegionRef>,
    pub top_down: bool,
    pub strictness: Strictness,
    pub max_iterations: Option<u32>,
    pub max_rewrites: Option<u32>,
    pub simplify: Simplify,
}

#[derive(Deserialize)]
pub struct RegionRef {
    pub op: String,
    pub region: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strictness {
    AnyOp,
    ExistingAndNewOps,
    ExistingOps,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Simplify {
    Disabled,
    Normal,
    Aggressive,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Target {
    pub ops: BTreeMap<String, Legality>,
    pub dialects: BTreeMap<String, Legality>,
    pub unknown: Option<Legality>,
}

impl Target {
    /// For a framework that has no target of its own, and asks its user about each op.
    pub fn rule_for(&self, name: &str) -> Option<&Legality> {
        let dialect = name.split('.').next()?;
        let listed = self.ops.get(name).or(self.dialects.get(dialect));
        listed.or(self.unknown.as_ref())
    }
}

#[derive(Clone, Deserialize)]
pub struct Legality {
    pub action: Action,
    attribute: Option<String>,
    #[serde(default)]
    types: Vec<Part>,
    #[serde(default)]
    pub recursive: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Legal,
    Illegal,
    Dynamic,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Part {
    Operands,
    Results,
    Arguments,
}

impl Legality {
    pub fn allows<I: Ir>(&self, ir: &I, op: I::Op, converter: &Converter) -> bool {
        if self.action != Action::Dynamic {
            return self.action == Action::Legal;
        }
        let attributes = ir.entries(op).attributes;
        let mut values = self.types.iter().flat_map(|part| match part {
            Part::Operands => ir.operands(op),
            Part::Results => ir.results(op),
            Part::Arguments => {
                let blocks = ir.regions(op).into_iter().flatten();
                blocks.flat_map(|block| ir.arguments(block)).collect()
            }
        });
        self.attribute
            .iter()
            .all(|name| attributes.contains_key(name))
            && values.all(|value| converter.keeps(&ir.type_of(value)))
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Converter {
    rules: BTreeMap<String, Option<Vec<String>>>,
}

impl Converter {
    /// `None` if the type's rule fails.
    pub fn convert(&self, ty: &str) -> Option<Vec<String>> {
        self.rules.get(ty).cloned().unwrap_or(Some(vec![ty.into()]))
    }

    fn keeps(&self, ty: &str) -> bool {
        self.convert(ty).is_some_and(|types| types == [ty])
    }
}
