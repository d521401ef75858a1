//@ format 1
//@ driver conversion
//@ type i32 -> i16
//@ pattern p1 on hi.scope (converter):
//@   legalize(root.body.last)
//@   replace()
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: i32 loc("10")):
    "hi.scope"(%arg0) ({
      "mid.jump"() : () -> () loc("4")
    }) : (i32) -> () loc("2")
    "hi.yield"() : () -> () loc("9")
  }) : () -> () loc("1")
}) : () -> () loc("m")
