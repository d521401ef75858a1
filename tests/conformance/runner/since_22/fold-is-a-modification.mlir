//@ format 1
//@ driver conversion (listener)
//@ legal: lo.*
//@ pattern p1 on hi.op:
//@   $0 = create(lo.scope, types=converted(root.results))
//@   $1 = create(lo.op, operands=root.operands)
//@   replace_with_multiple($0.results)
"builtin.module"() ({
  %0 = "hi.op"() : () -> i32
  "hi.op"(%0) : (i32) -> ()
  "hi.op"(%0) : (i32) -> ()
}) : () -> ()
