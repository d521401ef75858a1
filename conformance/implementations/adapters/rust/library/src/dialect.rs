//! What each test op demands of itself. All other rules are for the framework's verifier.

use std::ops::Range;

use crate::{Entries, Ir};

pub const MODULE: &str = "builtin.module";
pub const FUNC: &str = "func.func";
pub const CAST: &str = "builtin.unrealized_conversion_cast";

/// The kind of a test op, such as `add` for `hi.add`. Any other op's kind is its whole name.
pub fn kind(name: &str) -> &str {
    match name.split_once('.') {
        Some(("hi" | "mid" | "lo", kind)) => kind,
        _ => name,
    }
}

/// The verifier of the op itself.
pub fn check<I: Ir>(ir: &I, op: I::Op) -> Result<(), String> {
    let (name, entries) = (ir.name(op), ir.entries(op));
    let (operands, results) = (ir.operands(op).len(), ir.results(op).len());
    let (regions, successors) = (ir.regions(op), ir.successors(op).len());
    let counts = [operands, results, regions.len(), successors];
    let parts = ["operands", "results", "regions", "successors"]
        .into_iter()
        .zip(counts);
    for ((part, count), expected) in parts.zip(shape(kind(&name))) {
        if let Some(expected) = expected.filter(|&expected| expected != count) {
            return Err(format!("expected {expected} {part}"));
        }
    }
    let entry = regions.first().and_then(|blocks| blocks.first());
    let inputs = entry.map(|&block| inputs_of(&ir.types_of(&ir.arguments(block))));
    let declared = entries.properties.get("function_type").zip(inputs);
    let misdeclared = declared.is_some_and(|(ty, inputs)| !ty.starts_with(&inputs));
    let complaint = match kind(&name) {
        "const" if constant(&entries).is_none() => "requires the i32 property 'value'",
        "cond_br" if segments(&entries, operands).is_none() => "'segments' must fit the operands",
        "func" | FUNC if misdeclared => "entry block arguments must match 'function_type'",
        CAST if results == 0 => "expected at least one result",
        _ => return Ok(()),
    };
    Err(complaint.into())
}

/// The numbers of operands, results, regions and successors, where they are fixed.
fn shape(kind: &str) -> [Option<usize>; 4] {
    match kind {
        "const" => [Some(0), Some(1), Some(0), Some(0)],
        "add" | "unguarded_add" => [Some(2), Some(1), Some(0), Some(0)],
        "carrying_add" => [Some(2), Some(2), Some(0), Some(0)],
        "func" | "scope" | "graph" => [None, None, None, Some(0)],
        "yield" => [None, Some(0), Some(0), Some(0)],
        "br" => [None, Some(0), Some(0), Some(1)],
        "cond_br" => [None, Some(0), Some(0), Some(2)],
        "jump" => [None, Some(0), Some(0), None],
        MODULE | FUNC => [Some(0), Some(0), Some(1), Some(0)],
        _ => [None, None, Some(0), Some(0)],
    }
}

/// The start of a function's type, up to its results.
pub(crate) fn inputs_of(types: &[String]) -> String {
    format!("({}) -> ", types.join(", "))
}

/// The `value` of a `const`.
pub fn constant(entries: &Entries) -> Option<i32> {
    let digits = entries.properties.get("value")?.strip_suffix(" : i32")?;
    digits.parse::<i64>().ok().map(|number| number as i32)
}

/// The entries of a `const` that has this value.
pub fn constant_entries(value: i32) -> Entries {
    let properties = [("value".into(), format!("{value} : i32"))].into();
    Entries {
        properties,
        ..Entries::default()
    }
}

/// The positions of a `cond_br`'s condition, and of the operands that it passes to each successor.
pub fn segments(entries: &Entries, operands: usize) -> Option<[Range<usize>; 3]> {
    let text = entries.attributes.get("segments")?;
    let sizes = text
        .strip_prefix("array<i32:")?
        .strip_suffix('>')?
        .split(',');
    let sizes: Option<Vec<u32>> = sizes.map(|size| size.trim().parse().ok()).collect();
    let [first, second, third] = <[u32; 3]>::try_from(sizes?).ok()?.map(|size| size as usize);
    let end = first + second;
    (end + third == operands).then_some([0..first, first..end, end..operands])
}
