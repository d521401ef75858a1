//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type f32 -> i32
//@ materialize target
//@ pattern p4 on mid.op (converter):
//@   $0 = create(lo.op, operands=adaptor)
//@   replace_with_multiple()
"builtin.module"() ({
  %0 = "hi.op"() : () -> f32 loc("5")
  "mid.op"(%0, %0) : (f32, f32) -> () loc("6")
}) : () -> () loc("m")
