//@ format 1
//@ driver verify
"builtin.module"() ({
  "hi.func"() ({
    "lo.op"(%0) : (i32) -> () loc("p42")
    "mid.yield"() : () -> () loc("p43")
  }, {
    %0 = "hi.op"() : () -> i32 loc("p44")
    "mid.yield"() : () -> () loc("p45")
  }) : () -> () loc("p39")
}) : () -> () loc("m")
