//! The test dialects, with their traits declared as the ops of midenc's own dialects declare them.

use conformance_adapter::folders::{self, Fold, Folded};
use conformance_adapter::{Builder as _, Contents, Ir, NewOp, dialect};
use midenc_hir::derive::{DialectRegistration, EffectOpInterface, operation};
use midenc_hir::dialects::builtin::BuiltinDialect;
use midenc_hir::effects::{HasRecursiveMemoryEffects, MemoryEffectOpInterface};
use midenc_hir::traits::{
    BranchOpInterface, ConstantLike, Foldable, HasOnlyGraphRegion, IsolatedFromAbove, NoTerminator,
    SingleBlock, Terminator,
};
use midenc_hir::{
    AttributeRef, BuildableOp, Builder, Dialect, DialectInfo, FoldResult, Immediate, ImmediateAttr,
    Op, OpFoldResult, OperationRef, RegionKind, RegionKindInterface, Report, SmallVec, SourceSpan,
    Type, UnsafeIntrusiveEntityRef,
};

use crate::conversion::OpType;
use crate::ir::Midenc;
use crate::texts;

/// midenc's own module and cast have other shapes than a case's, whose names thus get this prefix.
pub const STAND_IN: &str = "test_";

type Folds = SmallVec<[OpFoldResult; 1]>;

macro_rules! test_op {
    (pure $op:ident, $($details:tt)*) => {
        test_op!(#[derive(EffectOpInterface)] $op, $($details)*);
    };
    ($(#[$derive:meta])* $op:ident, $($details:tt)*) => {
        $(#[$derive])*
        #[operation($($details)*)]
        pub struct $op {}

        /// The rewriter of a conversion inserts only what a builder like this one hands it.
        impl BuildableOp<(OperationRef,)> for $op {
            type Builder<'a, B: ?Sized + Builder + 'a> =
                Box<dyn FnOnce(OperationRef) -> Result<UnsafeIntrusiveEntityRef<Self>, Report> + 'a>;

            fn builder<'a, B>(builder: &'a mut B, _: SourceSpan) -> Self::Builder<'a, B>
            where
                B: ?Sized + Builder + 'a,
            {
                Box::new(|op| {
                    builder.insert(op);
                    Ok(op.try_downcast_op().expect("it has this type"))
                })
            }
        }
    };
}

macro_rules! foldable {
    ($($op:ident),*) => {$(
        impl Foldable for $op {
            fn fold(&self, results: &mut Folds) -> FoldResult {
                fold(self.as_operation_ref(), results)
            }

            fn fold_with(&self, _: &[Option<AttributeRef>], results: &mut Folds) -> FoldResult {
                self.fold(results)
            }
        }
    )*};
}

macro_rules! graph_regions {
    ($op:ident) => {
        impl RegionKindInterface for $op {
            fn kind(&self) -> RegionKind {
                RegionKind::Graph
            }
        }
    };
}

macro_rules! define_dialect {
    ($dialect:ident) => {
        #[derive(DialectRegistration, Debug)]
        pub struct $dialect {
            #[dialect(info)]
            info: DialectInfo,
        }

        impl From<DialectInfo> for $dialect {
            fn from(info: DialectInfo) -> Self {
                Self { info }
            }
        }

        impl Dialect for $dialect {
            fn info(&self) -> &DialectInfo {
                &self.info
            }

            fn materialize_constant(
                &self,
                builder: &mut dyn Builder,
                value: AttributeRef,
                ty: &Type,
                span: SourceSpan,
            ) -> Option<OperationRef> {
                build_constant(self.name().as_str(), builder, value, ty, span)
            }
        }
    };
}

macro_rules! test_dialect {
    ($module:ident, $d:ident) => {
        pub mod $module {
            use super::*;

            define_dialect!($d);
            test_op!(Plain, dialect = $d, name = "op");
            test_op!(pure Pure, dialect = $d, implements(MemoryEffectOpInterface));
            test_op!(pure Copying, dialect = $d, name = "copy", implements(MemoryEffectOpInterface));
            test_op!(pure Source, dialect = $d, implements(MemoryEffectOpInterface));
            test_op!(pure Target, dialect = $d, implements(MemoryEffectOpInterface));
            test_op!(pure Const, dialect = $d, traits(ConstantLike),
                implements(MemoryEffectOpInterface, Foldable));
            test_op!(pure Add, dialect = $d, implements(MemoryEffectOpInterface, Foldable));
            test_op!(pure UnguardedAdd, dialect = $d, implements(MemoryEffectOpInterface, Foldable));
            test_op!(pure CarryingAdd, dialect = $d, implements(MemoryEffectOpInterface, Foldable));
            test_op!(Func, dialect = $d, traits(IsolatedFromAbove));
            test_op!(Scope, dialect = $d, traits(HasRecursiveMemoryEffects));
            test_op!(Graph, dialect = $d, traits(SingleBlock, NoTerminator, HasOnlyGraphRegion),
                implements(RegionKindInterface));
            test_op!(pure Yield, dialect = $d, traits(Terminator),
                implements(MemoryEffectOpInterface));
            test_op!(pure Jump, dialect = $d, traits(Terminator),
                implements(MemoryEffectOpInterface));
            test_op!(pure Br, dialect = $d, traits(Terminator),
                implements(MemoryEffectOpInterface, BranchOpInterface));
            test_op!(pure CondBr, dialect = $d, traits(Terminator),
                implements(MemoryEffectOpInterface, BranchOpInterface));

            foldable!(Const, Add, UnguardedAdd, CarryingAdd);
            graph_regions!(Graph);
            impl BranchOpInterface for Br {}
            impl BranchOpInterface for CondBr {}

            pub const OPS: &[OpType] = op_types!(
                Plain, Pure, Copying, Source, Target, Const, Add, UnguardedAdd, CarryingAdd, Func,
                Scope, Graph, Yield, Jump, Br, CondBr
            );
        }
    };
}

macro_rules! op_types {
    ($($op:ident),*) => { &[$(OpType::of::<$op>()),*] };
}

test_dialect!(hi, HiDialect);
test_dialect!(mid, MidDialect);
test_dialect!(lo, LoDialect);

define_dialect!(FuncDialect);
test_op!(Func, dialect = FuncDialect, traits(IsolatedFromAbove));
test_op!(
    TestModule,
    dialect = BuiltinDialect,
    traits(
        SingleBlock,
        NoTerminator,
        HasOnlyGraphRegion,
        IsolatedFromAbove
    ),
    implements(RegionKindInterface)
);
test_op!(pure TestUnrealizedConversionCast, dialect = BuiltinDialect,
    implements(MemoryEffectOpInterface, Foldable));
graph_regions!(TestModule);
foldable!(TestUnrealizedConversionCast);

pub fn all() -> impl Iterator<Item = &'static OpType> {
    const OTHERS: &[OpType] = op_types!(Func, TestModule, TestUnrealizedConversionCast);
    [hi::OPS, mid::OPS, lo::OPS, OTHERS].into_iter().flatten()
}

fn fold(op: OperationRef, results: &mut Folds) -> FoldResult {
    let ir = Midenc(op.borrow().context_rc());
    let attribute = |value: i32| {
        let number =
            ir.0.create_attribute::<ImmediateAttr, _>(Immediate::I32(value));
        OpFoldResult::Attribute(number)
    };
    if dialect::kind(&ir.name(op)) == "const" {
        results.extend(dialect::constant(&ir.entries(op)).map(attribute));
        return FoldResult::Ok(());
    }
    match folders::fold(&ir, op) {
        None => FoldResult::Failed,
        Some(Fold::Swap) => {
            let swapped = ir.operands(op).into_iter().rev();
            for (mut operand, value) in op.borrow().operands().iter().copied().zip(swapped) {
                operand.borrow_mut().set(value);
            }
            FoldResult::InPlace
        }
        Some(Fold::Results(folded)) => {
            results.extend(folded.into_iter().map(|each| match each {
                Folded::Value(value) => OpFoldResult::Value(value),
                Folded::Constant(value) => attribute(value),
            }));
            FoldResult::Ok(())
        }
    }
}

fn build_constant(
    dialect: &str,
    builder: &mut dyn Builder,
    value: AttributeRef,
    ty: &Type,
    span: SourceSpan,
) -> Option<OperationRef> {
    if dialect == folders::DECLINES_CONSTANTS {
        return None;
    }
    let value = value.try_downcast_attr::<ImmediateAttr>().ok()?;
    let value = value.borrow().as_value().as_i32()?;
    let ir = &mut Midenc(builder.context_rc());
    let op = ir.new_op(&NewOp {
        name: &format!("{dialect}.const"),
        id: &texts::id(span),
        types: &[texts::of_type(ty)],
        regions: 0,
    });
    let contents = Contents {
        entries: dialect::constant_entries(value),
        operands: vec![],
        successors: vec![],
    };
    ir.set_contents(op, &contents);
    builder.insert(op);
    Some(op)
}
