//@ format 1
//@ driver greedy (simplify=disabled)
"builtin.module"() ({
  "hi.func"() ({
    "hi.yield"() : () -> () loc("6")
  ^bb1:  // no predecessors
    "hi.jump"() : () -> () loc("19")
  }) : () -> () loc("1")
}) : () -> () loc("m")
