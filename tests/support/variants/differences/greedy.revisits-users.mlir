//@ format 1
//@ driver greedy
//@ pattern p0 on any op:
//@   fail()
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: i32 loc("43")):
    %0 = "builtin.unrealized_conversion_cast"(%arg0) {tag = 2 : i32} : (i32) -> i32 loc("22")
    %1 = "hi.op"(%0) : (i32) -> i32 loc("24")
    "hi.yield"(%1) : (i32) -> () loc("42")
  }) : () -> () loc("1")
}) : () -> () loc("m")
