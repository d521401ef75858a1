//@ format 1
//@ driver conversion
//@ type i32 -> i32, i32
//@ pattern p2 on mid.op (converter):
//@   fail()
//@ pattern p3 on hi.op:
//@   fail()
"builtin.module"() ({
  "mid.op"(%0) : (i32) -> () loc("2")
  %0 = "hi.op"(%0) : (i32) -> i32 loc("3")
}) : () -> () loc("m")
