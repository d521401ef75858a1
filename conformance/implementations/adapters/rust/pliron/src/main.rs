//! pliron's verifier, its match-and-rewrite driver and its dialect conversion.

mod drivers;
mod ir;
mod ops;
mod rewriter;

use std::rc::Rc;

use conformance_adapter::case::{Case, Driver};
use conformance_adapter::outcome::Outcome;
use conformance_adapter::{Identity, serve, tree};
use pliron::context::Context;
use pliron::operation::{DefUseVerifyErr, verify_operation};
use pliron::result::Error;

use crate::ir::{Pliron, id_at};

/// The rewriter has no call that inlines a block or replaces some uses. The conversion makes no
/// casts, which `conversion:types` is about, and neither driver has patterns to choose from.
const CAPABILITIES: &str = "
    verify verify:locations walk any-op dialect:folders
    conversion conversion:full conversion:no-rollback conversion:fold-never
    conversion:unknown-ops conversion:replace-uses
    step:create step:insert step:clone step:replace step:replace_uses step:erase step:modify
    step:move_op step:create_block step:erase_block step:split_block step:move_block
    step:inline_region step:clone_region
    no:unregistered-ops no:isolation-check no:pattern-order no:single-pass no:skipped-blocks
    no:unreachable-uses no:partial-conversion no:recursive-legality no:recursion-guard
    no:in-place-legalization no:eager-legalization";

fn main() {
    let version = option_env!("FRAMEWORK_VERSION").unwrap_or_default();
    serve(
        Identity {
            name: "pliron",
            version,
            capabilities: CAPABILITIES,
        },
        run,
    );
}

fn run(case: Rc<Case>) -> Outcome {
    let ctx = &mut Context::new();
    let module = tree::load(&mut Pliron(&mut *ctx), &case.ir);
    let ended = match case.driver {
        Driver::Verify => {
            return verify_operation(module, ctx).map_or_else(rejection, |()| Outcome::success());
        }
        Driver::Greedy => return Outcome::unsupported("pliron has no greedy driver"),
        Driver::Walk => drivers::walk(&case, ctx, module),
        Driver::Conversion => drivers::convert(&case, ctx, module),
    };
    if let Err(error) = ended {
        return Outcome::failure("illegal-op", error.err);
    }
    let complaint = verify_operation(module, ctx)
        .err()
        .map(|error| error.err.to_string());
    Outcome::success().with_ir(&Pliron(ctx), module, complaint)
}

fn rejection(error: Error) -> Outcome {
    let class = match error.err.downcast_ref() {
        Some(DefUseVerifyErr::UseNotDominatedByDef(_)) => "dominance",
        _ => "structure",
    };
    let mut outcome = Outcome::failure(class, error.err);
    outcome.faulty_op = id_at(&error.loc);
    outcome
}
