//@ format 1
//@ driver greedy (ops=[], listener)
"builtin.module"() ({
  %0 = "hi.const"() <{value = 2 : i32}> : () -> i32 loc("3")
  "hi.op"() : () -> () loc("4")
  "hi.op"() : () -> () loc("1")
}) : () -> () loc("m")
