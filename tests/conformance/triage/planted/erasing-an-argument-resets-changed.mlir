//@ format 1
//@ driver greedy
"builtin.module"() ({
  "lo.func"() ({
    %0 = "lo.op"() : () -> i32 loc("3")
    "lo.br"(%0)[^bb1] : (i32) -> () loc("4")
  ^bb1(%1: i32 loc("10")):  // pred: ^bb0
    "hi.yield"(%1) : (i32) -> () loc("7")
  }) : () -> () loc("1")
}) : () -> () loc("m")
