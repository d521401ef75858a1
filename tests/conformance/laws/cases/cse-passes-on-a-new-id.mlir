//@ format 1
//@ driver greedy (strictness=existing-ops, cse)
//@ pattern p2 on any op:
//@   fail()
"builtin.module"() ({
  %0 = "hi.const"() <{value = 3 : i32}> : () -> i32 loc("4")
  %1 = "hi.const"() <{value = 0 : i32}> : () -> i32 loc("5")
  %2 = "hi.add"(%1, %0) : (i32, i32) -> i32 loc("6")
  %3 = "hi.const"() <{value = 3 : i32}> : () -> i32 loc("8")
  "lo.op"(%2, %0) : (i32, i32) -> () loc("u1")
}) : () -> () loc("m")
