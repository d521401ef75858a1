//@ format 1
//@ driver greedy
//@ pattern p0 on any op:
//@   fail()
"builtin.module"() ({
  "hi.func"() ({
    "hi.br"()[^bb1] : () -> () loc("7")
  ^bb1:  // pred: ^bb0
    "mid.yield"() : () -> () loc("13")
  }) : () -> () loc("1")
}) : () -> () loc("m")
