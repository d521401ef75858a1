//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> i16
//@ materialize source
//@ pattern p7 on hi.copy (converter):
//@   $0 = create(lo.op, types=converted(root.results))
//@   replace($0.results)
"builtin.module"() ({
  %0:2 = "hi.copy"() : () -> (i32, i32) loc("6")
  "hi.op"(%0#0) : (i32) -> () loc("10")
  "hi.op"(%0#1) : (i32) -> () loc("9")
}) : () -> () loc("m")
