//! A case's pattern, as both kinds of driver take it.

use std::rc::Rc;

use conformance_adapter::case::Case;
use conformance_adapter::{Call, Rewriter, apply};
use midenc_hir::interner::Symbol;
use midenc_hir::patterns::{Pattern, PatternBenefit, PatternInfo, PatternKind};
use midenc_hir::{OperationRef, ValueRef};

use crate::ir::Midenc;

pub struct Interpreted {
    info: PatternInfo,
    ir: Midenc,
    case: Rc<Case>,
    position: usize,
}

/// A conversion demands that a pattern declares the ops that it makes.
pub fn of(case: &Rc<Case>, ir: &Midenc) -> impl Iterator<Item = Interpreted> {
    case.patterns.iter().enumerate().map(|(position, pattern)| {
        let root = pattern.root.as_ref().map(|name| ir.registered(name));
        let kind = root.map_or(PatternKind::Any, PatternKind::Operation);
        let name = Symbol::intern(&pattern.name).as_str();
        let benefit = PatternBenefit::new(pattern.benefit);
        let mut info = PatternInfo::new(ir.0.clone(), name, kind, benefit);
        info.with_bounded_rewrite_recursion(pattern.bounded)
            .with_generated_ops(pattern.created_names().map(|name| ir.registered(name)));
        Interpreted {
            info,
            ir: ir.clone(),
            case: case.clone(),
            position,
        }
    })
}

impl Pattern for Interpreted {
    fn info(&self) -> &PatternInfo {
        &self.info
    }
}

impl Interpreted {
    pub fn has_converter(&self) -> bool {
        self.case.patterns[self.position].converter
    }

    pub fn apply(
        &self,
        root: OperationRef,
        adaptor: Vec<ValueRef>,
        mut steps: impl Rewriter<Midenc>,
    ) -> bool {
        let (case, pattern) = (&*self.case, &self.case.patterns[self.position]);
        let call = Call {
            case,
            pattern,
            root,
            adaptor,
        };
        apply(call, &mut self.ir.clone(), &mut steps)
    }
}
