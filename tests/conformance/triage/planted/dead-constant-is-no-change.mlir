//@ format 1
//@ driver greedy
"builtin.module"() ({
  %0 = "hi.const"() <{value = 0 : i32}> : () -> i32 loc("29")
}) : () -> () loc("m")
