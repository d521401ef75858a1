//@ format 1
//@ driver greedy (listener)
"builtin.module"() ({
  "unreg.holder"() ({
    %0 = "hi.const"() <{value = 0 : i32}> : () -> i32 loc("16")
  }) : () -> () loc("15")
}) : () -> () loc("m")
