//! Runs a pattern: its guards, and then one call of the rewriter for each step.

use std::collections::{BTreeMap, HashMap};

use crate::case::{Case, Driver};
use crate::language::{Create, Modify, Pattern, Step, Uses};
use crate::matcher::{Bindings, Matcher};
use crate::outcome::{Attempt, Replacement, record, traced};
use crate::{Builder, Contents, Ir, NewOp, Origin, Rewriter, dialect};

/// A driver's call of a pattern on the op `root`.
pub struct Call<'a, I: Ir> {
    pub case: &'a Case,
    pub pattern: &'a Pattern,
    pub root: I::Op,
    /// The values that a conversion driver passed for the operands, or else the operands.
    pub adaptor: Vec<I::Value>,
}

/// Runs the pattern, adds the call to the trace, and says whether the pattern applied.
pub fn apply<I: Builder>(call: Call<I>, ir: &mut I, rewriter: &mut impl Rewriter<I>) -> bool {
    let Call {
        case,
        pattern,
        root,
        adaptor,
    } = call;
    let mut attempt = Attempt {
        pattern: Some(pattern.name.clone()),
        op: ir.id(root),
        name: ir.name(root),
        ..Attempt::default()
    };
    let converts = case.driver == Driver::Conversion;
    if converts {
        attempt.operands = ir
            .operands(root)
            .into_iter()
            .map(|each| traced(ir, each))
            .collect();
        attempt.adaptor = adaptor.iter().map(|&each| vec![traced(ir, each)]).collect();
    }
    let bound = Bindings {
        root,
        adaptor,
        converter: &case.converter,
        created_ops: HashMap::new(),
        created_blocks: HashMap::new(),
    };
    let mut rewrite = Rewrite {
        ir,
        rewriter,
        bound,
        replacements: Vec::new(),
    };
    attempt.result = rewrite.run(pattern, &attempt.op);
    if converts {
        attempt.replacements = rewrite.replacements;
    }
    let applied = attempt.result == "applied";
    record(attempt);
    applied
}

struct Rewrite<'a, I: Builder, R> {
    ir: &'a mut I,
    rewriter: &'a mut R,
    bound: Bindings<'a, I>,
    replacements: Vec<Replacement>,
}

impl<I: Builder, R: Rewriter<I>> Rewrite<'_, I, R> {
    fn find(&self) -> Matcher<'_, I> {
        Matcher {
            ir: self.ir,
            bound: &self.bound,
        }
    }

    fn run(&mut self, pattern: &Pattern, root_id: &str) -> &'static str {
        if !pattern.guards.iter().all(|guard| self.find().holds(guard)) {
            return "no-match";
        }
        for (index, step) in pattern.steps.iter().enumerate() {
            if let Step::Fail = step {
                return "failed";
            }
            let id = format!("{root_id}/{}.{index}", pattern.name);
            self.perform(step, index, &id)
                .expect("a reference of a step names nothing");
        }
        "applied"
    }

    /// `id` is for whatever the step creates.
    fn perform(&mut self, step: &Step, index: usize, id: &str) -> Option<()> {
        let find = self.find();
        match step {
            Step::Create(step) => {
                let op = self.create(step, id)?;
                self.bound.created_ops.insert(index, op);
            }
            Step::Insert { op, at } => {
                let (op, at) = (find.op(op)?, find.place(at)?);
                self.rewriter.insert(self.ir, op, at);
            }
            Step::Clone { op, at } => {
                let (op, at) = (find.op(op)?, find.place(at)?);
                let copy = self.rewriter.clone_op(self.ir, op);
                self.ir.set_id(copy, id);
                self.prefix_ids(self.ir.regions(copy).concat(), id);
                self.rewriter.insert(self.ir, copy, at);
                self.bound.created_ops.insert(index, copy);
            }
            Step::Replace { values, op } => {
                let (op, values) = (find.op(op)?, find.values(values)?);
                self.note(&self.ir.results(op), &values);
                self.rewriter.replace(self.ir, op, &values);
            }
            Step::Erase { op } => {
                let op = find.op(op)?;
                self.note(&self.ir.results(op), &[]);
                self.rewriter.erase(self.ir, op);
            }
            Step::ReplaceUses(step) => {
                let (old, new) = self.old_and_new(step)?;
                self.note(&[old], &[new]);
                self.rewriter.replace_uses(self.ir, old, new);
            }
            Step::ReplaceUsesIf(step) => {
                let (old, new) = self.old_and_new(step)?;
                let mut users = self.ir.users(old);
                users.retain(|&user| step.users.contains(&self.ir.name(user)));
                self.rewriter.replace_uses_if(self.ir, old, new, &users);
            }
            Step::ReplaceUsesExcept(step) => {
                let ((old, new), spared) = (self.old_and_new(step)?, find.op(&step.op)?);
                self.rewriter.replace_uses_except(self.ir, old, new, spared);
            }
            Step::Modify(step) => self.modify(step)?,
            Step::MoveOp { to, op } => {
                let (op, to) = (find.op(op)?, find.place(to)?);
                self.rewriter.move_op(self.ir, op, to);
            }
            Step::CreateBlock(step) => {
                let at = find.region_place(&step.op, step.region, &step.before)?;
                let types = find.types(&step.types)?;
                let block = self.rewriter.create_block(self.ir, at, &types);
                self.ir
                    .set_argument_ids(block, &vec![id.into(); types.len()]);
                self.bound.created_blocks.insert(index, block);
            }
            Step::EraseBlock { block } => {
                let block = find.block(block)?;
                self.rewriter.erase_block(self.ir, block);
            }
            Step::SplitBlock { at } => {
                let at = find.place(at)?;
                let block = self.rewriter.split_block(self.ir, at);
                self.bound.created_blocks.insert(index, block);
            }
            Step::InlineBlock {
                block,
                arguments,
                at,
            } => {
                let (block, at) = (find.block(block)?, find.place(at)?);
                let values = find.values(arguments)?;
                self.note(&self.ir.arguments(block), &values);
                self.rewriter.inline_block(self.ir, block, at, &values);
            }
            Step::MoveBlock { block, before } => {
                let (block, before) = (find.block(block)?, find.block(before)?);
                self.rewriter.move_block(self.ir, block, before);
            }
            Step::InlineRegion(step) => {
                let to = find.region_place(&step.into, step.into_region, &step.before)?;
                let op = find.op(&step.op)?;
                self.rewriter.inline_region(self.ir, op, step.region, to);
            }
            Step::CloneRegion(step) => {
                let to = find.region_place(&step.into, step.into_region, &step.before)?;
                let op = find.op(&step.op)?;
                let copies = self.rewriter.clone_region(self.ir, op, step.region, to);
                self.prefix_ids(copies, id);
            }
            Step::Fail => unreachable!("`run` stops at this step"),
        }
        Some(())
    }

    fn create(&mut self, step: &Create, id: &str) -> Option<I::Op> {
        let find = self.find();
        let mut contents = Contents::<I> {
            entries: Default::default(),
            operands: find.values(&step.operands)?,
            successors: find.blocks(&step.successors)?,
        };
        if let Some(like) = &step.like {
            let like = self.ir.contents(find.op(like)?);
            contents.entries = like.entries;
            if contents.successors.is_empty() {
                contents.successors = like.successors;
            }
        }
        contents.entries.attributes.extend(step.attributes.clone());
        contents.entries.properties.extend(step.properties.clone());
        let (name, regions, types) = (&step.name, step.regions, &find.types(&step.types)?);
        let op = self.ir.new_op(&NewOp {
            name,
            id,
            types,
            regions,
        });
        self.ir.set_contents(op, &contents);
        if !step.detached {
            let at = self.find().place(&step.at)?;
            self.rewriter.insert(self.ir, op, at);
        }
        Some(op)
    }

    fn modify(&mut self, step: &Modify) -> Option<()> {
        let find = self.find();
        let op = find.op(&step.op)?;
        let mut contents = self.ir.contents(op);
        if let Some(operands) = &step.operands {
            contents.operands = find.values(operands)?;
        }
        if let Some(successors) = &step.successors {
            contents.successors = find.blocks(successors)?;
        }
        update(&mut contents.entries.attributes, &step.attributes);
        update(&mut contents.entries.properties, &step.properties);
        if step.sync_function_type {
            let entry = *self.ir.regions(op).first()?.first()?;
            let ty = dialect::inputs_of(&self.ir.types_of(&self.ir.arguments(entry))) + "()";
            contents
                .entries
                .properties
                .insert("function_type".into(), ty);
        }
        self.rewriter.modify(self.ir, op, &contents, step.cancel);
        Some(())
    }

    fn old_and_new(&self, step: &Uses) -> Option<(I::Value, I::Value)> {
        let find = self.find();
        Some((
            *find.flat(&step.value)?.first()?,
            *find.values(&step.values)?.first()?,
        ))
    }

    /// Notes for the trace that each old value is replaced with the new one at its position.
    fn note(&mut self, old: &[I::Value], new: &[I::Value]) {
        for (index, &value) in old.iter().enumerate() {
            let new = new.get(index).map(|&each| traced(self.ir, each));
            let old = traced(self.ir, value);
            self.replacements.push(Replacement {
                old,
                new: new.into_iter().collect(),
            });
        }
    }

    /// Gives all within some copied blocks the ids that tell it from the original.
    fn prefix_ids(&mut self, blocks: Vec<I::Block>, prefix: &str) {
        for block in blocks {
            let ids = self
                .ir
                .arguments(block)
                .into_iter()
                .map(|each| match self.ir.origin(each) {
                    Origin::Argument { id, .. } => format!("{prefix}/{id}"),
                    Origin::Result { .. } => unreachable!("it is an argument"),
                });
            self.ir.set_argument_ids(block, &ids.collect::<Vec<_>>());
            for op in self.ir.ops(block) {
                self.ir.set_id(op, &format!("{prefix}/{}", self.ir.id(op)));
                self.prefix_ids(self.ir.regions(op).concat(), prefix);
            }
        }
    }
}

fn update(entries: &mut BTreeMap<String, String>, changes: &BTreeMap<String, Option<String>>) {
    for (name, change) in changes {
        match change {
            Some(text) => entries.insert(name.clone(), text.clone()),
            None => entries.remove(name),
        };
    }
}
