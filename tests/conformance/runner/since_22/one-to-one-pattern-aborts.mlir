//@ format 1
//@ driver conversion
//@ type i32 -> i32, i32
//@ pattern narrow on hi.op (converter, one_to_one):
//@   fail()
"builtin.module"() ({
  "lo.func"() ({
  ^bb0(%arg0: i32):
    "hi.op"(%arg0) : (i32) -> ()
    "lo.yield"() : () -> ()
  }) : () -> ()
}) : () -> ()
