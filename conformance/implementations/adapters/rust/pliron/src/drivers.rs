//! Each of pliron's drivers takes one object that matches and rewrites. Here that is the case.

use conformance_adapter::case::Case;
use conformance_adapter::language::Pattern;
use conformance_adapter::{Call, Ir, apply};
use pliron::context::{Context, Ptr};
use pliron::graph::walkers::WALKCONFIG_POSTORDER_FORWARD;
use pliron::input_err_noloc;
use pliron::irbuild::IRStatus;
use pliron::irbuild::dialect_conversion::{
    DialectConversion, OperandsInfo, apply_dialect_conversion,
};
use pliron::irbuild::match_rewrite::{
    MatchRewrite, MatchRewriter, RewriterOrder, apply_match_rewrite,
};
use pliron::operation::Operation;
use pliron::result::Result;

use crate::ir::Pliron;
use crate::rewriter::Steps;

pub fn walk(case: &Case, ctx: &mut Context, module: Ptr<Operation>) -> Result<IRStatus> {
    let order = RewriterOrder {
        collect: WALKCONFIG_POSTORDER_FORWARD,
        ..RewriterOrder::default()
    };
    apply_match_rewrite(ctx, &mut Patterns(case), order, module)
}

pub fn convert(case: &Case, ctx: &mut Context, module: Ptr<Operation>) -> Result<IRStatus> {
    apply_dialect_conversion(ctx, &mut Patterns(case), module)
}

struct Patterns<'a>(&'a Case);

impl Patterns<'_> {
    fn rooted_at(&self, name: String) -> impl Iterator<Item = &Pattern> {
        self.0
            .patterns
            .iter()
            .filter(move |each| each.root.iter().all(|root| *root == name))
    }

    /// Says whether one of them applied.
    fn try_each(
        &self,
        ctx: &mut Context,
        rewriter: &mut MatchRewriter,
        root: Ptr<Operation>,
    ) -> bool {
        let ir = &mut Pliron(ctx);
        self.rooted_at(ir.name(root)).any(|pattern| {
            let call = Call {
                case: self.0,
                pattern,
                root,
                adaptor: ir.operands(root),
            };
            apply(call, ir, &mut Steps(rewriter))
        })
    }
}

impl MatchRewrite for Patterns<'_> {
    /// Guards wait for `rewrite`, since pliron asks this of all ops before it rewrites any.
    /// The suite's walk is over the ops within the module.
    fn r#match(&mut self, ctx: &Context, op: Ptr<Operation>) -> bool {
        let ir = Pliron(ctx);
        ir.block_of(op).is_some() && self.rooted_at(ir.name(op)).next().is_some()
    }

    fn rewrite(
        &mut self,
        ctx: &mut Context,
        rewriter: &mut MatchRewriter,
        op: Ptr<Operation>,
    ) -> Result<()> {
        self.try_each(ctx, rewriter, op);
        Ok(())
    }
}

impl DialectConversion for Patterns<'_> {
    fn can_convert_op(&self, ctx: &Context, op: Ptr<Operation>) -> bool {
        let (ir, case) = (&Pliron(ctx), self.0);
        let rule = case.target.rule_for(&ir.name(op));
        !rule.is_some_and(|rule| rule.allows(ir, op, &case.converter))
    }

    /// An error is how a conversion tells pliron that it cannot convert an op.
    fn rewrite(
        &mut self,
        ctx: &mut Context,
        rewriter: &mut MatchRewriter,
        op: Ptr<Operation>,
        _: &OperandsInfo,
    ) -> Result<()> {
        if self.try_each(ctx, rewriter, op) {
            return Ok(());
        }
        input_err_noloc!("no pattern converts {}", Pliron(ctx).name(op))
    }
}
