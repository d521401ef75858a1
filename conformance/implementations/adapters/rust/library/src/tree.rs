//! IR as JSON, and its way into and out of a framework.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Builder, Contents, Entries, Ir, NewOp, Origin};

#[derive(Deserialize, Serialize)]
pub struct Op {
    name: String,
    id: String,
    operands: Vec<usize>,
    results: Vec<Value>,
    #[serde(flatten)]
    entries: Entries,
    successors: Vec<usize>,
    regions: Vec<Vec<Block>>,
}

#[derive(Deserialize, Serialize)]
struct Block {
    arguments: Vec<Value>,
    ops: Vec<Op>,
}

#[derive(Deserialize, Serialize)]
struct Value {
    number: usize,
    r#type: String,
    #[serde(default)]
    id: String,
}

/// Builds the module, valid or not. Operands come last, since a use may precede its definition.
pub fn load<I: Builder>(ir: &mut I, module: &Op) -> I::Op {
    let mut loader = Loader {
        ir,
        values: HashMap::new(),
        unfinished: Vec::new(),
    };
    let top = loader.op(module, &[]);
    for (op, node, successors) in loader.unfinished {
        let operands = node
            .operands
            .iter()
            .map(|number| loader.values[number])
            .collect();
        let entries = node.entries.clone();
        loader.ir.set_contents(
            op,
            &Contents {
                entries,
                operands,
                successors,
            },
        );
    }
    top
}

struct Loader<'a, I: Builder> {
    ir: &'a mut I,
    values: HashMap<usize, I::Value>,
    unfinished: Vec<Unfinished<'a, I>>,
}

/// An op without its contents yet, its node, and its successors.
type Unfinished<'a, I> = (<I as Ir>::Op, &'a Op, Vec<<I as Ir>::Block>);

impl<'a, I: Builder> Loader<'a, I> {
    fn op(&mut self, node: &'a Op, siblings: &[I::Block]) -> I::Op {
        let Op {
            name,
            id,
            results,
            regions,
            ..
        } = node;
        let new = NewOp {
            name,
            id,
            types: &types(results),
            regions: regions.len(),
        };
        let op = self.ir.new_op(&new);
        self.define(results, self.ir.results(op));
        let successors = node.successors.iter().map(|&index| siblings[index]);
        self.unfinished.push((op, node, successors.collect()));
        for (index, nodes) in regions.iter().enumerate() {
            let blocks: Vec<_> = nodes
                .iter()
                .map(|each| self.block(each, op, index))
                .collect();
            for (node, &block) in nodes.iter().zip(&blocks) {
                for child in &node.ops {
                    let child = self.op(child, &blocks);
                    self.ir.append_op(block, child);
                }
            }
        }
        op
    }

    fn block(&mut self, node: &Block, op: I::Op, region: usize) -> I::Block {
        let block = self.ir.append_block(op, region, &types(&node.arguments));
        let ids: Vec<_> = node.arguments.iter().map(|each| each.id.clone()).collect();
        self.ir.set_argument_ids(block, &ids);
        self.define(&node.arguments, self.ir.arguments(block));
        block
    }

    fn define(&mut self, nodes: &[Value], values: Vec<I::Value>) {
        self.values
            .extend(nodes.iter().map(|node| node.number).zip(values));
    }
}

fn types(values: &[Value]) -> Vec<String> {
    values.iter().map(|value| value.r#type.clone()).collect()
}

/// The op and all within it, in preorder.
pub fn walk<I: Ir>(ir: &I, op: I::Op) -> Vec<I::Op> {
    let children = ir
        .regions(op)
        .into_iter()
        .flatten()
        .flat_map(|block| ir.ops(block));
    let within = children.flat_map(|child| walk(ir, child));
    [op].into_iter().chain(within).collect()
}

/// `None` if an op uses a value that the module does not define, or a block of another region.
pub(crate) fn store<I: Ir>(ir: &I, module: I::Op) -> Option<Op> {
    let values = walk(ir, module).into_iter().flat_map(|op| {
        let blocks = ir.regions(op).into_iter().flatten();
        blocks
            .flat_map(|block| ir.arguments(block))
            .chain(ir.results(op))
    });
    Storer {
        ir,
        numbers: values.zip(0..).collect(),
    }
    .op(module, &[])
}

struct Storer<'a, I: Ir> {
    ir: &'a I,
    numbers: HashMap<I::Value, usize>,
}

impl<I: Ir> Storer<'_, I> {
    fn op(&self, op: I::Op, siblings: &[I::Block]) -> Option<Op> {
        let Contents {
            entries,
            operands,
            successors,
        } = self.ir.contents(op);
        let operands = operands
            .iter()
            .map(|value| self.numbers.get(value).copied());
        let successors = successors
            .iter()
            .map(|to| siblings.iter().position(|each| each == to));
        let regions = self
            .ir
            .regions(op)
            .into_iter()
            .map(|blocks| self.region(&blocks));
        Some(Op {
            name: self.ir.name(op),
            id: self.ir.id(op),
            operands: operands.collect::<Option<_>>()?,
            results: self.values(self.ir.results(op)),
            entries,
            successors: successors.collect::<Option<_>>()?,
            regions: regions.collect::<Option<_>>()?,
        })
    }

    fn region(&self, blocks: &[I::Block]) -> Option<Vec<Block>> {
        let stored = blocks.iter().map(|&block| {
            let ops = self.ir.ops(block).into_iter().map(|op| self.op(op, blocks));
            let arguments = self.values(self.ir.arguments(block));
            Some(Block {
                arguments,
                ops: ops.collect::<Option<_>>()?,
            })
        });
        stored.collect()
    }

    fn values(&self, values: Vec<I::Value>) -> Vec<Value> {
        let stored = values.into_iter().map(|value| Value {
            number: self.numbers[&value],
            r#type: self.ir.type_of(value),
            id: match self.ir.origin(value) {
                Origin::Argument { id, .. } => id,
                Origin::Result { .. } => String::new(),
            },
        });
        stored.collect()
    }
}
