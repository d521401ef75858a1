//@ format 1
//@ driver conversion (mode=analysis, ops=9, listener)
//@ pattern composed on hi.yield (benefit=5):
//@   modify(root.parent)
//@   modify()
//@ pattern p3 on hi.func:
//@   if has_blocks(1)
//@   $0 = create(lo.func)
//@   replace_with_multiple()
//@ pattern p5 on hi.yield:
//@   replace_with_multiple()
"builtin.module"() ({
  "hi.func"() ({
    "hi.yield"() : () -> () loc("9")
  }) : () -> () loc("8")
}) : () -> () loc("m")
