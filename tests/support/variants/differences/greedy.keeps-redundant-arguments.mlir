//@ format 1
//@ driver greedy
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: i32 loc("19")):
    "hi.br"(%arg0)[^bb1] : (i32) -> () loc("f1")
  ^bb1(%0: i32 loc("f1a0")):  // pred: ^bb0
    "hi.op"(%0) : (i32) -> () loc("f1e")
    "hi.yield"() : () -> () loc("f0j")
  }) : () -> () loc("12")
}) : () -> () loc("m")
