//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> i64
//@ materialize target
//@ pattern p16 on hi.op (converter):
//@   replace_with_multiple([root.operands, root.operands])
//@ pattern p19 on hi.yield:
//@   $0 = create(lo.op, operands=adaptor)
//@   $1 = create(lo.yield)
//@   replace_with_multiple()
"builtin.module"() ({
  %0:2 = "hi.op"(%1) : (i32) -> (i32, i32)
  "hi.scope"() ({
    "hi.yield"(%0#1) : (i32) -> ()
  }) : () -> ()
  %1 = "hi.graph"() : () -> i32
}) : () -> ()
