//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> i32, i32
//@ materialize source
//@ pattern p8 on mid.op (converter):
//@   $0 = create(lo.op, types=converted(root.results))
//@   replace_with_multiple(regroup($0.results, like=converted(root.results)))
"builtin.module"() ({
  %0:2 = "mid.op"() : () -> (i32, i32) loc("19")
  "hi.op"(%0#0, %0#1) : (i32, i32) -> () loc("22")
}) : () -> () loc("m")
