//@ format 1
//@ driver greedy (ops=[13, m])
//@ pattern p4 on hi.func:
//@   replace()
//@ pattern p7 on any op:
//@   if named(mid.copy)
//@   replace(root.operands)
//@ pattern p8 on mid.copy:
//@   modify()
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: i32 loc("19")):
    "hi.graph"() ({
      "mid.op"(%1) : (i32) -> () loc("8")
      %1 = "mid.op"() : () -> i32 loc("9")
    }) : () -> () loc("7")
    %0 = "mid.copy"(%arg0) : (i32) -> i32 loc("13")
    "unreg.op"(%0) : (i32) -> () loc("14")
  }) : () -> () loc("1")
}) : () -> () loc("m")
