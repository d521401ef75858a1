//@ format 1
//@ driver greedy (max_rewrites=13)
//@ pattern p3 on builtin.unrealized_conversion_cast:
//@   modify()
"builtin.module"() ({
  "lo.func"() ({
    %0 = "builtin.unrealized_conversion_cast"() {tag = 4 : i32} : () -> i32 loc("7")
    "hi.pure"() : () -> () loc("9")
    "hi.yield"(%0) : (i32) -> () loc("10")
  }) : () -> () loc("5")
}) : () -> () loc("m")
