//! midenc-hir's greedy drivers and its full conversion.

// The expansion of its macro `operation` needs these.
#![feature(fn_traits, specialization, unboxed_closures)]
#![expect(incomplete_features)]

extern crate alloc;

mod conversion;
mod greedy;
mod ir;
mod ops;
mod patterns;
mod rewriter;
mod texts;

use std::rc::Rc;

use conformance_adapter::case::{Case, Driver};
use conformance_adapter::outcome::Outcome;
use conformance_adapter::{Identity, serve, tree};
use midenc_hir::Context;

use crate::ir::Midenc;

/// Its verifier has only the rules of single ops, it has no walk driver, nothing clones, and
/// block merging is not written yet.
const CAPABILITIES: &str = "
    listener benefit any-op dialect:folders
    greedy greedy:ops greedy:top-down greedy:bottom-up greedy:strictness greedy:scope greedy:limits
    greedy:fold greedy:merge-constants greedy:simplify greedy:flags
    conversion conversion:full conversion:no-rollback conversion:fold-never
    conversion:unknown-ops conversion:types conversion:keep-casts
    step:create step:insert step:replace step:replace_uses step:replace_uses_if
    step:replace_uses_except step:erase step:modify step:move_op step:create_block step:erase_block
    step:split_block step:inline_block step:move_block step:inline_region
    no:unregistered-ops no:zero-limits no:partial-conversion no:conversion-edits
    no:conversion-listener no:late-materialization no:loose-types no:recursion-guard";

fn main() {
    let identity = Identity {
        name: "midenc",
        version: option_env!("FRAMEWORK_VERSION").unwrap_or_default(),
        capabilities: CAPABILITIES,
    };
    serve(identity, run);
}

fn run(case: Rc<Case>) -> Outcome {
    texts::clear();
    let ir = &mut Midenc(Rc::new(Context::default()));
    let module = tree::load(ir, &case.ir);
    let outcome = match case.driver {
        Driver::Greedy => greedy::run(&case, ir, module),
        Driver::Conversion => match conversion::run(&case, ir, module) {
            Ok(()) => Outcome::success(),
            Err(report) => return Outcome::failure("illegal-op", report),
        },
        Driver::Verify | Driver::Walk => return Outcome::unsupported("it has no such driver"),
    };
    let complaint = module.borrow().recursively_verify().err();
    outcome.with_ir(ir, module, complaint.map(|report| report.to_string()))
}
