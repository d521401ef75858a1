//@ format 1
//@ driver conversion (claims=meaning-preserving)
//@ type index -> i64
//@ type i32 -> i64, f32
//@ materialize target
//@ target (unknown=(action=dynamic, types=operands))
//@ pattern p5 on hi.copy (converter):
//@   replace_with_multiple(regroup(adaptor, like=converted(root.results)))
//@ pattern p10 on hi.op (converter):
//@   modify(operands=adaptor)
"builtin.module"() ({
  %0 = "hi.op"() : () -> index loc("5")
  %1 = "lo.op"() : () -> i32 loc("7")
  %2:2 = "hi.copy"(%1) : (i32) -> (i64, f32) loc("8")
  "hi.op"(%2#0, %0) : (i64, index) -> () loc("12")
}) : () -> () loc("m")
