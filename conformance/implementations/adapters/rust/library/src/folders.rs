//! The folders of the test ops and of the cast, for a framework that folds.

use crate::Ir;
use crate::dialect::{self, CAST};
use crate::outcome::{Attempt, record};

/// The dialect that builds no constants.
pub const DECLINES_CONSTANTS: &str = "mid";

pub enum Fold<Value> {
    /// The caller must swap the op's two operands, in place.
    Swap,
    Results(Vec<Folded<Value>>),
}

pub enum Folded<Value> {
    Value(Value),
    Constant(i32),
}

/// What the op folds to. The fold of a test op goes into the trace.
pub fn fold<I: Ir>(ir: &I, op: I::Op) -> Option<Fold<I::Value>> {
    let name = ir.name(op);
    if name == CAST {
        let values = fold_cast(ir, op)?.into_iter();
        return Some(Fold::Results(values.map(Folded::Value).collect()));
    }
    let fold = fold_sum(ir, op, dialect::kind(&name))?;
    record(Attempt {
        op: ir.id(op),
        name,
        result: "applied",
        ..Attempt::default()
    });
    Some(fold)
}

fn fold_sum<I: Ir>(ir: &I, op: I::Op, kind: &str) -> Option<Fold<I::Value>> {
    let [left, right] = ir.operands(op)[..] else {
        return None;
    };
    let results = ir.results(op);
    let (sum, carry) = match (constant(ir, left), constant(ir, right)) {
        (Some(a), Some(b)) => {
            let (sum, carry) = (a as u32).overflowing_add(b as u32);
            (Folded::Constant(sum as i32), carry)
        }
        (_, Some(0)) if kind == "add" && left == results[0] => return None,
        (_, Some(0)) if ir.type_of(left) == ir.type_of(results[0]) => (Folded::Value(left), false),
        (Some(_), _) if kind != "carrying_add" => return Some(Fold::Swap),
        _ => return None,
    };
    let folded = [sum, Folded::Constant(carry.into())];
    Some(Fold::Results(
        folded.into_iter().take(results.len()).collect(),
    ))
}

fn constant<I: Ir>(ir: &I, value: I::Value) -> Option<i32> {
    let op = ir
        .definer(value)
        .filter(|&op| dialect::kind(&ir.name(op)) == "const")?;
    dialect::constant(&ir.entries(op))
}

fn fold_cast<I: Ir>(ir: &I, op: I::Op) -> Option<Vec<I::Value>> {
    let (operands, types) = (ir.operands(op), ir.types_of(&ir.results(op)));
    if ir.types_of(&operands) == types {
        return Some(operands);
    }
    let before = ir.definer(*operands.first()?)?;
    let undoes = ir.name(before) == CAST && ir.results(before) == operands;
    Some(ir.operands(before)).filter(|inputs| undoes && ir.types_of(inputs) == types)
}
