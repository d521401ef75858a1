//@ format 1
//@ driver conversion
//@ dynamic (attribute=ok): mid.op
//@ type i64 -> i32
//@ materialize target
//@ pattern p4 on mid.op (converter):
//@   modify(attributes={ok = unit}, operands=adaptor)
"builtin.module"() ({
  %0 = "hi.op"() : () -> i64 loc("3")
  "mid.op"(%0) : (i64) -> () loc("4")
}) : () -> () loc("m")
