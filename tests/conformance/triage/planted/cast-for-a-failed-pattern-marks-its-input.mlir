//@ format 1
//@ driver conversion
//@ type tuple<i32, i32> -> i32
//@ pattern p15 on mid.op (converter):
//@   fail()
"builtin.module"() ({
  %0 = "mid.op"(%0) : (tuple<i32, i32>) -> tuple<i32, i32> loc("7")
}) : () -> () loc("m")
