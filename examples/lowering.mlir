//@ format 1
//@ driver conversion
//@ illegal: hi.*
//@ legal: lo.*
//@ type i32 -> i64
//@ materialize source
//@ pattern lower on hi.op (converter):
//@   $0 = create(lo.op, operands=adaptor, types=converted(root.results))
//@   replace($0.results)
"builtin.module"() ({
  %0 = "hi.op"() : () -> i32 loc("1")
  "mid.op"(%0) : (i32) -> () loc("2")
}) : () -> () loc("m")
