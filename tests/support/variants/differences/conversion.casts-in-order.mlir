//@ format 1
//@ driver conversion (no rollback)
//@ legal: lo.*
//@ type i32 -> i16
//@ materialize target
//@ pattern p3 on hi.op (converter):
//@   $0 = create(lo.op, operands=adaptor)
//@   replace_with_multiple()
"builtin.module"() ({
  %0 = "lo.op"() : () -> i32 loc("31")
  "hi.op"(%0, %0) : (i32, i32) -> () loc("32")
}) : () -> () loc("m")
