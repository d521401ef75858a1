//@ format 1
//@ driver greedy
"builtin.module"() ({
  %0:2 = "builtin.unrealized_conversion_cast"(%0#0) {tag = 0 : i32} : (i32) -> (i32, i32) loc("9")
  "hi.op"(%0#1) : (i32) -> () loc("17")
}) : () -> () loc("m")
