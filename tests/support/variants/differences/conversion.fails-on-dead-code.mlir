//@ format 1
//@ driver conversion
//@ illegal: hi.jump
"builtin.module"() ({
  "hi.func"() ({
    "hi.yield"() : () -> () loc("9")
  ^bb1:  // no predecessors
    "hi.jump"() : () -> () loc("30")
  }) : () -> () loc("1")
}) : () -> () loc("m")
