//@ format 1
//@ driver greedy (listener)
//@ pattern p0 on hi.cond_br:
//@   if not has_attribute(p0)
//@   modify(attributes={p0 = unit})
"builtin.module"() ({
  "hi.func"() ({
    "hi.cond_br"()[^bb1, ^bb2] {segments = array<i32: 0, 0, 0>} : () -> () loc("f0f1b")
  ^bb1:  // pred: ^bb0
    "hi.yield"() : () -> () loc("4")
  ^bb2:  // pred: ^bb0
    "hi.yield"() : () -> () loc("4f0b")
  }) : () -> () loc("1")
}) : () -> () loc("m")
