//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type f32 -> i32
//@ type i32 -> i16
//@ materialize target
//@ pattern p7 on hi.jump (converter):
//@   $0 = create(mid.jump, operands=adaptor)
//@   replace_with_multiple()
//@ pattern p10 on mid.jump (converter):
//@   $0 = create(lo.jump, operands=adaptor)
//@   replace_with_multiple()
"builtin.module"() ({
  "lo.func"() ({
    %0 = "hi.op"() : () -> f32 loc("5")
    "hi.jump"(%0) : (f32) -> () loc("11")
  ^bb1:  // no predecessors
    "mid.jump"() : () -> () loc("17")
  }) : () -> () loc("1")
}) : () -> () loc("m")
