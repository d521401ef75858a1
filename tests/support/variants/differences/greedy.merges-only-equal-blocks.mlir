//@ format 1
//@ driver greedy
"builtin.module"() ({
  "hi.func"() ({
    %0:2 = "hi.op"() : () -> (i32, i32) loc("d44")
    "hi.cond_br"()[^bb1, ^bb2] {segments = array<i32: 0, 0, 0>} : () -> () loc("d46")
  ^bb1:  // pred: ^bb0
    "hi.op"(%0#1) : (i32) -> () loc("d47")
    "hi.yield"() : () -> () loc("d48")
  ^bb2:  // pred: ^bb0
    "hi.op"(%0#0) : (i32) -> () loc("d49")
    "hi.yield"() : () -> () loc("d50")
  }) : () -> () loc("17")
}) : () -> () loc("m")
