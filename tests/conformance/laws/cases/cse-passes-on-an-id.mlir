//@ format 1
//@ driver greedy (cse, listener)
//@ pattern p3 on hi.const:
//@   if not has_attribute(p3)
//@   modify(attributes={p3 = unit}, properties={value = 2 : i32})
"builtin.module"() ({
  %0 = "hi.const"() <{value = 2 : i32}> : () -> i32 loc("1")
  "hi.op"(%0) : (i32) -> () loc("4")
  %1 = "hi.const"() <{value = 1 : i32}> : () -> i32 loc("8")
  %2 = "hi.const"() <{value = 1 : i32}> : () -> i32 loc("16")
  "hi.op"(%2) : (i32) -> () loc("19")
}) : () -> () loc("m")
