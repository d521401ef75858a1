//@ format 1
//@ driver conversion (listener)
//@ illegal: hi.*
//@ legal: lo.*
//@ pattern widen on hi.op:
//@   $0 = create(lo.op, types=i64)
//@   replace($0.results)
"builtin.module"() ({
  %0 = "hi.op"() : () -> i32
  "lo.op"(%0) : (i32) -> ()
}) : () -> ()
