//@ format 1
//@ driver greedy (listener)
"builtin.module"() ({
  "hi.op"() : () -> ()
  %0 = "hi.const"() <{value = 2 : i32}> : () -> i32
  "hi.op"(%0) : (i32) -> ()
}) : () -> ()
