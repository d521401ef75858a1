//! Hands a case to one of the two greedy drivers, and listens.

use std::rc::Rc;

use conformance_adapter::case::{Case, RegionRef, Simplify, Strictness};
use conformance_adapter::outcome::{Outcome, record_event};
use conformance_adapter::{Ir, tree};
use midenc_hir::patterns::{
    ApplyPatternsAndFoldEffect as Effect, FrozenRewritePatternSet, GreedyRewriteConfig,
    GreedyRewriteStrictness, Pattern, RegionSimplificationLevel, RewritePattern, RewritePatternSet,
    RewriterListener, apply_patterns_and_fold, apply_patterns_and_fold_region_greedily,
};
use midenc_hir::{
    BlockRef, Listener, ListenerType, OperationRef, ProgramPoint, Report, Rewriter, ValueRef,
};

use crate::ir::{Midenc, region};
use crate::patterns::{self, Interpreted};
use crate::rewriter::Steps;

pub fn run(case: &Rc<Case>, ir: &Midenc, module: OperationRef) -> Outcome {
    let ops = tree::walk(ir, module);
    let op = |id: &String| {
        *ops.iter()
            .find(|&&op| ir.id(op) == *id)
            .expect("the id is an op's")
    };
    let resolve = |each: &RegionRef| region(op(&each.op), each.region);
    let mut config = config(case, ir);
    if let Some(scope) = &case.greedy.scope {
        config.with_scope(resolve(scope));
    }
    let mut set = RewritePatternSet::new(ir.0.clone());
    patterns::of(case, ir).for_each(|pattern| set.push(pattern));
    let set = Rc::new(FrozenRewritePatternSet::new(set));
    let Some(ids) = &case.greedy.ops else {
        let region = case
            .greedy
            .region
            .as_ref()
            .map_or(region(module, 0), resolve);
        let ended = apply_patterns_and_fold_region_greedily(region, set, config);
        let (Ok(changed) | Err(changed)) = ended;
        return outcome(ended.is_ok(), changed, None);
    };
    let ended = apply_patterns_and_fold(&ids.iter().map(op).collect::<Vec<_>>(), set, config);
    let (Ok(effect) | Err(effect)) = ended;
    outcome(
        ended.is_ok(),
        effect != Effect::None,
        Some(effect == Effect::Erased || ids.is_empty()),
    )
}

fn outcome(converged: bool, changed: bool, all_erased: Option<bool>) -> Outcome {
    let mut outcome = match converged {
        true => Outcome::success(),
        false => Outcome::failure("not-converged", ""),
    };
    (outcome.changed, outcome.all_erased) = (Some(changed), all_erased);
    outcome
}

fn config(case: &Case, ir: &Midenc) -> GreedyRewriteConfig {
    let mut config = match case.listener {
        true => GreedyRewriteConfig::new_with_listener(Recorder(ir.clone())),
        false => GreedyRewriteConfig::default(),
    };
    let wanted = &case.greedy;
    config
        .with_top_down_traversal(wanted.top_down)
        .with_max_iterations(wanted.max_iterations.unwrap_or(0))
        .with_max_rewrites(wanted.max_rewrites.unwrap_or(0))
        .with_restrictions(match wanted.strictness {
            Strictness::AnyOp => GreedyRewriteStrictness::Any,
            Strictness::ExistingAndNewOps => GreedyRewriteStrictness::ExistingAndNew,
            Strictness::ExistingOps => GreedyRewriteStrictness::Existing,
        })
        .with_region_simplification_level(match wanted.simplify {
            Simplify::Disabled => RegionSimplificationLevel::None,
            Simplify::Normal => RegionSimplificationLevel::Normal,
            Simplify::Aggressive => RegionSimplificationLevel::Aggressive,
        });
    config
}

impl RewritePattern for Interpreted {
    fn match_and_rewrite(
        &self,
        op: OperationRef,
        rewriter: &mut dyn Rewriter,
    ) -> Result<bool, Report> {
        let operands = Midenc(rewriter.context_rc()).operands(op);
        Ok(self.apply(op, operands, Steps(rewriter)))
    }
}

struct Recorder(Midenc);

impl Recorder {
    fn about(&self, kind: &'static str, op: OperationRef) {
        record_event(kind, self.0.id(op), self.0.name(op));
    }
}

impl Listener for Recorder {
    fn kind(&self) -> ListenerType {
        ListenerType::Rewriter
    }

    fn notify_operation_inserted(&self, op: OperationRef, previous: ProgramPoint) {
        self.about(
            if previous.is_valid() {
                "moved"
            } else {
                "inserted"
            },
            op,
        );
    }

    fn notify_block_inserted(
        &self,
        _: BlockRef,
        previous: Option<midenc_hir::RegionRef>,
        _: Option<BlockRef>,
    ) {
        let kind = previous.map_or("block-inserted", |_| "block-moved");
        record_event(kind, String::new(), String::new());
    }
}

impl RewriterListener for Recorder {
    fn notify_block_erased(&self, _: BlockRef) {
        record_event("block-erased", String::new(), String::new());
    }

    fn notify_operation_modified(&self, op: OperationRef) {
        self.about("modified", op);
    }

    fn notify_operation_replaced_with_values(&self, op: OperationRef, _: &[Option<ValueRef>]) {
        self.about("replaced", op);
    }

    fn notify_operation_erased(&self, op: OperationRef) {
        self.about("erased", op);
    }

    fn notify_pattern_begin(&self, pattern: &dyn Pattern, op: OperationRef) {
        record_event("pattern-begin", self.0.id(op), pattern.name().into());
    }

    fn notify_pattern_end(&self, pattern: &dyn Pattern, success: bool) {
        let kind = if success {
            "pattern-success"
        } else {
            "pattern-failure"
        };
        record_event(kind, String::new(), pattern.name().into());
    }
}
