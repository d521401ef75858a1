//! Each recorded bug of midenc-hir, shown by its API alone. A test passes while its bug is there.

#![feature(fn_traits, unboxed_closures)]

extern crate alloc;

use std::cell::RefCell;
use std::rc::Rc;

use midenc_hir::conversion::*;
use midenc_hir::derive::{EffectOpInterface, operation};
use midenc_hir::dialects::test::{Constant, TestDialect};
use midenc_hir::effects::{HasRecursiveMemoryEffects, MemoryEffectOpInterface};
use midenc_hir::patterns::*;
use midenc_hir::traits::{BranchOpInterface, Foldable, IsolatedFromAbove, Terminator};
use midenc_hir::*;

#[operation(dialect = TestDialect)]
pub struct Effect {}

#[derive(EffectOpInterface)]
#[operation(dialect = TestDialect, implements(MemoryEffectOpInterface))]
pub struct Pure {}

#[operation(dialect = TestDialect, traits(IsolatedFromAbove))]
pub struct Holder {}

/// Its effects are declared as those of `scf.if` are.
#[operation(dialect = TestDialect, traits(HasRecursiveMemoryEffects))]
pub struct Scope {}

#[derive(EffectOpInterface)]
#[operation(
    dialect = TestDialect,
    traits(Terminator),
    implements(BranchOpInterface, MemoryEffectOpInterface)
)]
pub struct Jump {}

impl BranchOpInterface for Jump {}

/// It folds to its operand, and any further result to a constant that the dialect declines.
#[operation(dialect = TestDialect, implements(Foldable))]
pub struct Forward {}

impl Foldable for Forward {
    fn fold(&self, results: &mut SmallVec<[OpFoldResult; 1]>) -> FoldResult {
        results.push(OpFoldResult::Value(
            self.operands()[0].borrow().as_value_ref(),
        ));
        if self.num_results() == 2 {
            let context = self.as_operation().context_rc();
            let wide = context.create_attribute::<ImmediateAttr, _>(Immediate::I64(0));
            results.push(OpFoldResult::Attribute(wide));
        }
        FoldResult::Ok(())
    }

    fn fold_with(
        &self,
        _: &[Option<AttributeRef>],
        results: &mut SmallVec<[OpFoldResult; 1]>,
    ) -> FoldResult {
        self.fold(results)
    }
}

/// For each op that was inserted, whether it had a previous place; and how many were modified.
#[derive(Default)]
struct Heard {
    moved: RefCell<Vec<bool>>,
    modified: RefCell<usize>,
}

impl Listener for Heard {
    fn kind(&self) -> ListenerType {
        ListenerType::Rewriter
    }

    fn notify_operation_inserted(&self, _: OperationRef, previous: ProgramPoint) {
        self.moved.borrow_mut().push(previous.is_valid());
    }
}

impl RewriterListener for Heard {
    fn notify_operation_modified(&self, _: OperationRef) {
        *self.modified.borrow_mut() += 1;
    }
}

/// An isolated op with one block, `entry`.
struct Scene {
    context: Rc<Context>,
    heard: Rc<Heard>,
    region: RegionRef,
    entry: BlockRef,
}

impl Scene {
    fn new() -> Self {
        let context = Rc::new(Context::default());
        let mut top = context
            .get_registered_name::<Holder>()
            .alloc_default(context.clone());
        let (region, mut entry) = (context.create_region(), context.create_block());
        top.borrow_mut().regions_mut().push_back(region);
        entry.borrow_mut().insert_at_end(region);
        Self {
            context,
            heard: Rc::default(),
            region,
            entry,
        }
    }

    fn add<T: OpRegistration>(
        &self,
        block: BlockRef,
        fill: impl FnOnce(&mut GenericOperationBuilder),
    ) -> OperationRef {
        let op = self
            .context
            .get_registered_name::<T>()
            .alloc_default(self.context.clone());
        fill(&mut GenericOperationBuilder::new(
            &mut OpBuilder::new(self.context.clone()),
            op,
        ));
        op.insert_at_end(block);
        op
    }

    fn region_of<T: OpRegistration>(&self, block: BlockRef) -> RegionRef {
        self.add::<T>(block, |op| op.create_region())
            .borrow()
            .region(0)
            .as_region_ref()
    }

    fn block(&self, region: RegionRef) -> BlockRef {
        OpBuilder::new(self.context.clone()).create_block(region, None, &[])
    }

    fn argument(&self, block: BlockRef) -> ValueRef {
        self.context
            .append_block_argument(block, Type::I32, SourceSpan::UNKNOWN)
    }

    fn end(&self, block: BlockRef) -> OperationRef {
        self.add::<Jump>(block, |_| ())
    }

    /// Ends the block with a branch to a new one, which only ends.
    fn branch(&self, from: BlockRef, passed: &[ValueRef]) -> BlockRef {
        let to = self.block(from.parent().unwrap());
        self.add::<Jump>(from, |op| op.with_successor(to, passed.iter().copied()));
        self.end(to);
        to
    }

    /// As the greedy drivers make it.
    fn rewriter(&self) -> PatternRewriter<Rc<Heard>> {
        PatternRewriter::new_with_listener(self.context.clone(), self.heard.clone())
    }

    fn run_with(
        &self,
        patterns: Vec<Box<dyn RewritePattern>>,
        iterations: u32,
    ) -> Result<bool, bool> {
        let set = RewritePatternSet::from_iter(self.context.clone(), patterns);
        let mut config = GreedyRewriteConfig::new_with_listener(self.heard.clone());
        config.with_max_iterations(iterations);
        apply_patterns_and_fold_region_greedily(
            self.region,
            Rc::new(FrozenRewritePatternSet::new(set)),
            config,
        )
    }

    fn run(&self) -> Result<bool, bool> {
        self.run_with(vec![], 10)
    }
}

fn ops(block: BlockRef) -> Vec<OperationRef> {
    block
        .borrow()
        .body()
        .iter()
        .map(|op| op.as_operation_ref())
        .collect()
}

#[test]
#[should_panic(expected = "`Option::unwrap()` on a `None` value")]
fn inlining_into_empty_region_panics() {
    let scene = Scene::new();
    let [old, new] = [(); 2].map(|()| scene.region_of::<Holder>(scene.entry));
    scene.end(scene.block(old));
    scene.rewriter().inline_region_before(old, new);
}

#[test]
fn split_moves_no_ops() {
    let scene = Scene::new();
    let last = scene.end(scene.entry);
    assert!(ops(scene.rewriter().split_block(scene.entry, last)).is_empty());
}

#[test]
fn inlining_before_last_op_goes_after_it() {
    let scene = Scene::new();
    let (terminator, source) = (scene.end(scene.entry), scene.block(scene.region));
    let inlined = scene.add::<Effect>(source, |_| ());
    scene
        .rewriter()
        .inline_block_before(source, scene.entry, Some(terminator), &[]);
    assert!(ops(scene.entry) == [terminator, inlined]);
}

#[test]
#[should_panic(expected = "not attached to a region")]
fn block_before_itself_panics() {
    let scene = Scene::new();
    scene.rewriter().move_block_before(scene.entry, scene.entry);
}

#[test]
#[should_panic(expected = "AliasingViolationError")]
fn value_replaced_by_itself_panics() {
    let scene = Scene::new();
    let value = scene.argument(scene.entry);
    scene.add::<Effect>(scene.entry, |op| op.with_operands([value]));
    scene
        .rewriter()
        .replace_all_uses_of_value_with(value, value);
}

#[test]
fn insertion_heard_as_move() {
    let scene = Scene::new();
    let mut rewriter = scene.rewriter();
    rewriter.set_insertion_point_before(scene.end(scene.entry));
    rewriter.create::<Constant, _>(SourceSpan::UNKNOWN)(Immediate::I32(1)).unwrap();
    assert_eq!(*scene.heard.moved.borrow(), [true]);
}

struct Noting(PatternInfo, Rc<RefCell<Vec<&'static str>>>);

impl Pattern for Noting {
    fn info(&self) -> &PatternInfo {
        &self.0
    }
}

impl RewritePattern for Noting {
    fn match_and_rewrite(&self, _: OperationRef, _: &mut dyn Rewriter) -> Result<bool, Report> {
        self.1.borrow_mut().push(self.name());
        Ok(false)
    }
}

/// The order in which two patterns are tried. The first in the list has no root, and benefit 1.
fn order(benefit_with_root: u16) -> Vec<&'static str> {
    let (scene, tried) = (Scene::new(), Rc::<RefCell<_>>::default());
    let root = PatternKind::Operation(scene.end(scene.entry).name());
    let patterns = [
        ("any", PatternKind::Any, 1),
        ("root", root, benefit_with_root),
    ]
    .map(|(name, kind, benefit)| {
        let info = PatternInfo::new(
            scene.context.clone(),
            name,
            kind,
            PatternBenefit::new(benefit),
        );
        Box::new(Noting(info, tried.clone())) as Box<dyn RewritePattern>
    });
    scene.run_with(patterns.into(), 10).unwrap();
    tried.take()
}

#[test]
fn any_op_benefit_is_inverted() {
    assert_eq!(order(2), ["any", "root"]);
    assert_eq!(order(0), ["root", "any"]);
}

#[test]
fn root_goes_first_in_a_tie() {
    assert_eq!(order(1), ["root", "any"]);
}

#[test]
fn recursive_effects_are_ignored() {
    let scene = Scene::new();
    let region = scene.region_of::<Scope>(scene.entry);
    scene.end(scene.block(region));
    let scope = region.parent().unwrap();
    assert!(scope.borrow().is_memory_effect_free());
    assert!(!scope.borrow().is_trivially_dead());
}

#[test]
fn only_iteration_is_no_change() {
    let scene = Scene::new();
    let dead = scene.add::<Pure>(scene.entry, |_| ());
    scene.end(scene.entry);
    assert_eq!(scene.run_with(vec![], 1), Err(false));
    assert!(dead.parent().is_none());
}

/// Runs the driver, which hoists a constant out of a `Scope`.
fn hoist(scene: &Scene) -> Result<bool, bool> {
    let inner = scene.block(scene.region_of::<Scope>(scene.entry));
    let mut builder = OpBuilder::new(scene.context.clone());
    builder.set_insertion_point_to_end(inner);
    let constant = builder.create::<Constant, _>(SourceSpan::UNKNOWN)(Immediate::I32(1)).unwrap();
    let value = constant.borrow().result().as_value_ref();
    scene.add::<Effect>(inner, |op| op.with_operands([value]));
    scene.end(inner);
    scene.end(scene.entry);
    let ended = scene.run();
    assert!(constant.as_operation_ref().parent() == Some(scene.entry));
    ended
}

#[test]
fn hoisting_is_no_change() {
    assert_eq!(hoist(&Scene::new()), Ok(false));
}

#[test]
fn hoisting_is_unheard() {
    let scene = Scene::new();
    hoist(&scene).unwrap();
    assert!(scene.heard.moved.borrow().is_empty());
}

/// Runs the driver, which erases a block's argument and the operand that a branch passes for it.
fn erase_argument(scene: &Scene) -> Result<bool, bool> {
    scene.argument(scene.branch(scene.entry, &[scene.argument(scene.entry)]));
    let ended = scene.run();
    assert!(!ops(scene.entry)[0].borrow().has_operands());
    ended
}

#[test]
fn dead_argument_is_no_change() {
    assert_eq!(erase_argument(&Scene::new()), Ok(false));
}

#[test]
fn dead_argument_is_unheard() {
    let scene = Scene::new();
    erase_argument(&scene).unwrap();
    assert_eq!(*scene.heard.modified.borrow(), 0);
}

#[test]
fn entry_block_is_not_searched() {
    let scene = Scene::new();
    let inner = scene.region_of::<Holder>(scene.entry);
    let [_, dead] = [(); 2].map(|()| scene.end(scene.block(inner)).parent().unwrap());
    scene.branch(scene.entry, &[]);
    scene.run().unwrap();
    assert!(dead.parent().is_some());
}

#[test]
#[should_panic(expected = "block operand is dead")]
fn branch_in_dead_block_panics() {
    let scene = Scene::new();
    scene.end(scene.entry);
    let dead = scene.block(scene.region);
    scene.branch(scene.block(scene.region_of::<Holder>(dead)), &[]);
    scene.end(dead);
    let _ = scene.run();
}

#[test]
#[should_panic(expected = "expected that op has no uses")]
fn erased_before_its_unreachable_user() {
    let scene = Scene::new();
    let region = scene.region_of::<Holder>(scene.entry);
    let [entry, dead] = [(); 2].map(|()| scene.block(region));
    let definer = scene.add::<Effect>(entry, |op| op.with_result(Type::I32));
    let value = definer.borrow().results()[0] as ValueRef;
    scene.end(entry);
    scene.add::<Jump>(dead, |op| op.with_operands([value]));
    scene.rewriter().erase_op(region.parent().unwrap());
}

#[test]
#[should_panic(expected = "folder reused existing op")]
fn declined_constant_panics() {
    let scene = Scene::new();
    let value = scene.argument(scene.entry);
    scene.add::<Forward>(scene.entry, |op| {
        op.with_operands([value]);
        op.with_results([Type::I32, Type::I32]);
    });
    scene.end(scene.entry);
    let _ = scene.run();
}

struct ToConstant(PatternInfo);

impl Pattern for ToConstant {
    fn info(&self) -> &PatternInfo {
        &self.0
    }
}

impl ConversionPattern for ToConstant {
    fn match_and_rewrite(
        &self,
        op: OperationRef,
        _: ConvertedOperands,
        rewriter: &mut ConversionPatternRewriter,
    ) -> Result<bool, Report> {
        let value = (Immediate::I32(0),);
        rewriter.replace_op_with_new_op::<Constant, _>(op, SourceSpan::UNKNOWN, value)?;
        Ok(true)
    }
}

#[test]
fn user_in_legal_op_is_converted() {
    let scene = Scene::new();
    let definer = scene.add::<Pure>(scene.entry, |op| op.with_result(Type::I32));
    let value = definer.borrow().results()[0] as ValueRef;
    let inner = scene.block(scene.region_of::<Scope>(scene.entry));
    scene.add::<Effect>(inner, |op| op.with_operands([value]));

    let mut target = ConversionTarget::new(scene.context.clone());
    target.add_legal_op::<Holder>().add_legal_op::<Constant>();
    target
        .add_legal_op::<Scope>()
        .mark_op_recursively_legal::<Scope>();
    let root = PatternKind::Operation(definer.name());
    let mut info = PatternInfo::new(scene.context.clone(), "p", root, PatternBenefit::MIN);
    info.with_generated_ops([scene.context.get_registered_name::<Constant>()]);
    let mut set = ConversionPatternSet::new(scene.context.clone());
    set.push(ToConstant(info));

    let top = scene.region.parent().unwrap();
    let error = apply_full_conversion(top, target, set, ConversionConfig::default()).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("failed to legalize operation 'test.effect'")
    );
}
