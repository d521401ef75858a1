//! Resolves references and tests guards. `None` means that a reference names nothing.

use std::collections::HashMap;

use crate::case::Converter;
use crate::language::{BlockRef, Guard, OpRef, PlaceRef, Types, Values};
use crate::{Ir, Place, RegionPlace};

/// What the references of one call of a pattern start from.
pub(crate) struct Bindings<'a, I: Ir> {
    pub root: I::Op,
    pub adaptor: Vec<I::Value>,
    pub converter: &'a Converter,
    pub created_ops: HashMap<usize, I::Op>,
    pub created_blocks: HashMap<usize, I::Block>,
}

pub(crate) struct Matcher<'a, I: Ir> {
    pub ir: &'a I,
    pub bound: &'a Bindings<'a, I>,
}

impl<I: Ir> Matcher<'_, I> {
    pub fn holds(&self, guard: &Guard) -> bool {
        self.test(guard).unwrap_or(false)
    }

    fn test(&self, guard: &Guard) -> Option<bool> {
        let ir = self.ir;
        Some(match guard {
            Guard::Not { guard } => !self.holds(guard),
            Guard::Named { names, op } => names.contains(&ir.name(self.op(op)?)),
            Guard::HasAttribute { name, value, op } => {
                let text = ir.entries(self.op(op)?).get(name)?.clone();
                value.as_ref().is_none_or(|value| *value == text)
            }
            Guard::HasBlocks { counts, op } => ir
                .regions(self.op(op)?)
                .iter()
                .map(Vec::len)
                .eq(counts.iter().copied()),
            Guard::SameTypes { left, right } => self.types(left)? == self.types(right)?,
            Guard::Overlap { left, right } => {
                let (left, right) = (self.flat(left)?, self.flat(right)?);
                left.iter().any(|value| right.contains(value))
            }
            Guard::Unused { values } => self
                .flat(values)?
                .iter()
                .all(|&value| ir.users(value).is_empty()),
        })
    }

    pub fn op(&self, op: &OpRef) -> Option<I::Op> {
        let ir = self.ir;
        match op {
            OpRef::Root => Some(self.bound.root),
            OpRef::Created { step } => self.bound.created_ops.get(step).copied(),
            OpRef::Definer { values } => ir.definer(*self.flat(values)?.first()?),
            OpRef::User { op } => {
                let results = ir.results(self.op(op)?).into_iter();
                let mut users = results.flat_map(|result| ir.users(result));
                users
                    .next()
                    .filter(|&first| users.all(|user| user == first))
            }
            OpRef::Parent { op } => ir.parent(self.op(op)?),
            OpRef::Last { block } => ir.ops(self.block(block)?).pop(),
        }
    }

    pub fn block(&self, block: &BlockRef) -> Option<I::Block> {
        let ir = self.ir;
        match block {
            BlockRef::Body { op, region, index } => {
                ir.regions(self.op(op)?).get(*region)?.get(*index).copied()
            }
            BlockRef::BlockOf { op } => ir.block_of(self.op(op)?),
            BlockRef::Successor { op, index } => ir.successors(self.op(op)?).get(*index).copied(),
            BlockRef::CreatedBlock { step } => self.bound.created_blocks.get(step).copied(),
        }
    }

    pub fn blocks(&self, blocks: &[BlockRef]) -> Option<Vec<I::Block>> {
        blocks.iter().map(|block| self.block(block)).collect()
    }

    pub fn place(&self, place: &PlaceRef) -> Option<Place<I>> {
        match place {
            PlaceRef::Before { op } => self.op(op).map(Place::Before),
            PlaceRef::After { op } => self.op(op).map(Place::After),
            PlaceRef::Start { block } => self.block(block).map(Place::Start),
            PlaceRef::End { block } => self.block(block).map(Place::End),
        }
    }

    pub fn region_place(
        &self,
        op: &OpRef,
        region: usize,
        before: &Option<BlockRef>,
    ) -> Option<RegionPlace<I>> {
        match before {
            Some(block) => self.block(block).map(RegionPlace::Before),
            None => self.op(op).map(|op| RegionPlace::End { op, region }),
        }
    }

    pub fn values(&self, list: &[Values]) -> Option<Vec<I::Value>> {
        let each: Option<Vec<_>> = list.iter().map(|values| self.flat(values)).collect();
        Some(each?.concat())
    }

    pub fn flat(&self, values: &Values) -> Option<Vec<I::Value>> {
        Some(self.groups(values)?.concat())
    }

    fn groups(&self, values: &Values) -> Option<Vec<Vec<I::Value>>> {
        let singles = match values {
            Values::Operands { op } => self.ir.operands(self.op(op)?),
            Values::Results { op } => self.ir.results(self.op(op)?),
            Values::Arguments { block } => self.ir.arguments(self.block(block)?),
            Values::Adaptor => self.bound.adaptor.clone(),
            Values::Pick { values, index } => {
                return Some(vec![self.groups(values)?.into_iter().nth(*index)?]);
            }
            Values::Group { values } => return Some(vec![self.values(values)?]),
            Values::Regroup { values, like } => return self.regrouped(values, like),
        };
        Some(singles.into_iter().map(|value| vec![value]).collect())
    }

    fn regrouped(&self, values: &Values, like: &Types) -> Option<Vec<Vec<I::Value>>> {
        let (mut rest, like) = (self.flat(values)?, self.type_groups(like)?);
        let fits = like.concat().len() == rest.len();
        fits.then(|| {
            like.iter()
                .map(|types| rest.drain(..types.len()).collect())
                .collect()
        })
    }

    pub fn types(&self, list: &[Types]) -> Option<Vec<String>> {
        let each: Option<Vec<_>> = list.iter().map(|types| self.type_groups(types)).collect();
        Some(each?.concat().concat())
    }

    fn type_groups(&self, types: &Types) -> Option<Vec<Vec<String>>> {
        match types {
            Types::Named(name) => Some(vec![vec![name.clone()]]),
            Types::TypesOf { values } => Some(
                self.groups(values)?
                    .iter()
                    .map(|group| self.ir.types_of(group))
                    .collect(),
            ),
            Types::Converted { values } => {
                let types = self.ir.types_of(&self.flat(values)?);
                types
                    .iter()
                    .map(|ty| self.bound.converter.convert(ty))
                    .collect()
            }
        }
    }
}
