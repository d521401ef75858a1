//@ format 1
//@ driver conversion
"builtin.module"() ({
  "lo.func"() ({
    "lo.yield"() : () -> () loc("9")
  ^bb1:  // no predecessors
    "hi.jump"() : () -> () loc("30")
  }) : () -> () loc("1")
}) : () -> () loc("m")
