//! Hands a case to the full conversion.

use std::rc::Rc;

use conformance_adapter::case::{Action, Case, Legality};
use conformance_adapter::{Place, Rewriter, decline};
use midenc_hir::conversion::{
    ConversionConfig, ConversionPattern, ConversionPatternRewriter, ConversionPatternSet,
    ConversionTarget, ConvertedOperands, DynamicLegalityResult, TypeConversion, TypeConverter,
    UnknownOpPolicy, apply_full_conversion,
};
use midenc_hir::dialects::builtin::{BuiltinDialect, UnrealizedConversionCast};
use midenc_hir::patterns::{Pattern, PatternInfo};
use midenc_hir::{
    BuildableOp, Context, DialectRegistration, OpRegistration, Operation, OperationName,
    OperationRef, Report, SourceSpan, ValueRef,
};

use crate::ir::{Midenc, name_of};
use crate::ops::{self, FuncDialect, hi::HiDialect, lo::LoDialect, mid::MidDialect};
use crate::patterns::{self, Interpreted};
use crate::texts;

pub fn run(case: &Rc<Case>, ir: &Midenc, module: OperationRef) -> Result<(), Report> {
    let mut set = ConversionPatternSet::new(ir.0.clone());
    for pattern in patterns::of(case, ir) {
        let converter = pattern.has_converter().then(|| converter(case));
        set.push(Converting { pattern, converter });
    }
    apply_full_conversion(module, target(case, ir), set, ConversionConfig::default()).map(drop)
}

fn converter(case: &Rc<Case>) -> TypeConverter {
    let (mut converter, case) = (TypeConverter::new(), case.clone());
    converter.add_conversion(move |ty| {
        let converted = case.converter.convert(&texts::of_type(ty))?;
        Some(TypeConversion::One(texts::ty(&converted[0])))
    });
    converter
}

fn target(case: &Rc<Case>, ir: &Midenc) -> ConversionTarget {
    let mut target = ConversionTarget::new(ir.0.clone());
    // This is how a conversion is told to leave its casts, and not to fail for them.
    target.add_legal_op::<UnrealizedConversionCast>();
    add_dialect_rule::<HiDialect>(&mut target, case);
    add_dialect_rule::<MidDialect>(&mut target, case);
    add_dialect_rule::<LoDialect>(&mut target, case);
    add_dialect_rule::<FuncDialect>(&mut target, case);
    add_dialect_rule::<BuiltinDialect>(&mut target, case);
    for op in ops::all() {
        if let Some(rule) = case.target.ops.get(&name_of(&(op.name)(&ir.0))) {
            (op.add_rule)(&mut target, case, rule);
        }
    }
    if let Some(rule) = &case.target.unknown {
        target.set_unknown_op_policy(UnknownOpPolicy::Dynamic(Rc::new(callback(case, rule))));
    }
    target
}

fn callback(
    case: &Rc<Case>,
    rule: &Legality,
) -> impl Fn(&Operation) -> DynamicLegalityResult + use<> {
    let (case, rule) = (case.clone(), rule.clone());
    move |op| {
        let ir = Midenc(op.context_rc());
        DynamicLegalityResult::legal_if(rule.allows(&ir, op.as_operation_ref(), &case.converter))
    }
}

fn add_dialect_rule<D: DialectRegistration>(target: &mut ConversionTarget, case: &Rc<Case>) {
    if let Some(rule) = case.target.dialects.get(D::NAMESPACE) {
        match rule.action {
            Action::Legal => target.add_legal_dialect::<D>(),
            Action::Illegal => target.add_illegal_dialect::<D>(),
            Action::Dynamic => target.add_dynamically_legal_dialect::<D, _>(callback(case, rule)),
        };
    }
}

fn add_op_rule<T: OpRegistration>(target: &mut ConversionTarget, case: &Rc<Case>, rule: &Legality) {
    match rule.action {
        Action::Legal => target.add_legal_op::<T>(),
        Action::Illegal => target.add_illegal_op::<T>(),
        Action::Dynamic => target.add_dynamically_legal_op::<T, _>(callback(case, rule)),
    };
    if rule.recursive {
        target.mark_op_recursively_legal::<T>();
    }
}

/// The calls that take an op's Rust type, where a case has only its name.
pub struct OpType {
    name: fn(&Context) -> OperationName,
    add_rule: fn(&mut ConversionTarget, &Rc<Case>, &Legality),
    insert: fn(&mut ConversionPatternRewriter, OperationRef) -> Result<(), Report>,
}

impl OpType {
    pub const fn of<T: OpRegistration + BuildableOp<(OperationRef,)>>() -> Self {
        Self {
            name: Context::get_registered_name::<T>,
            add_rule: add_op_rule::<T>,
            insert: |rewriter, op| {
                rewriter
                    .create_op::<T, _>(SourceSpan::UNKNOWN, (op,))
                    .map(drop)
            },
        }
    }
}

struct Converting {
    pattern: Interpreted,
    converter: Option<TypeConverter>,
}

impl Pattern for Converting {
    fn info(&self) -> &PatternInfo {
        self.pattern.info()
    }
}

impl ConversionPattern for Converting {
    fn type_converter(&self) -> Option<&TypeConverter> {
        self.converter.as_ref()
    }

    fn match_and_rewrite(
        &self,
        op: OperationRef,
        operands: ConvertedOperands,
        rewriter: &mut ConversionPatternRewriter,
    ) -> Result<bool, Report> {
        let adaptor = operands.iter().flatten().copied().collect();
        Ok(self.pattern.apply(op, adaptor, Steps(rewriter)))
    }
}

struct Steps<'a>(&'a mut ConversionPatternRewriter);

impl Rewriter<Midenc> for Steps<'_> {
    fn insert(&mut self, ir: &mut Midenc, op: OperationRef, at: Place<Midenc>) {
        match at {
            Place::Before(next) => self.0.set_insertion_point_before(next),
            Place::After(previous) => self.0.set_insertion_point_after(previous),
            Place::Start(_) | Place::End(_) => unreachable!("it declares `no:conversion-edits`"),
        }
        let ty = ops::all().find(|each| (each.name)(&ir.0) == op.name());
        (ty.expect("the op is registered").insert)(self.0, op).expect("inserting cannot fail");
    }

    fn replace(&mut self, _: &mut Midenc, op: OperationRef, values: &[ValueRef]) {
        if self.0.replace_op(op, values).is_err() {
            decline("a replacement must have the type of the result, or its converted type");
        }
    }

    fn erase(&mut self, _: &mut Midenc, op: OperationRef) {
        self.0.erase_op(op).expect("erasing cannot fail");
    }
}
