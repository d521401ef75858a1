//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> i16
//@ type i16 -> i32
//@ materialize target
//@ pattern p6 on hi.scope (converter):
//@   $0 = create(lo.scope, operands=adaptor)
//@   replace_with_multiple()
//@ pattern p8 on hi.yield (converter):
//@   $0 = create(mid.yield, operands=adaptor)
//@   replace_with_multiple()
//@ pattern p9 on mid.yield (converter):
//@   $0 = create(lo.yield, operands=adaptor)
//@   replace_with_multiple()
//@ pattern p18 on mid.yield (converter):
//@   $0 = create(mid.yield, operands=adaptor)
//@   replace_with_multiple()
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: i32 loc("a8")):
    "hi.scope"(%arg0) : (i32) -> () loc("24")
    "hi.yield"(%arg0) : (i32) -> () loc("27")
  }) : () -> () loc("11")
}) : () -> () loc("m")
