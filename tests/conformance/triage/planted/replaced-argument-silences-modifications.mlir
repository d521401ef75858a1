//@ format 1
//@ driver conversion (no rollback, listener)
//@ dynamic (attribute=ok): hi.op
//@ pattern p2 on hi.op:
//@   modify(attributes={ok = unit})
//@ pattern p13 on hi.scope:
//@   inline_block(root.body, arguments=adaptor)
//@   replace_with_multiple()
"builtin.module"() ({
  %0 = "hi.op"() : () -> i32 loc("2")
  "hi.scope"(%0) ({
  ^bb0(%arg0: i32 loc("34")):
    "hi.yield"() : () -> () loc("14")
  }) : (i32) -> () loc("8")
}) : () -> () loc("m")
