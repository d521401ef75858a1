//@ format 1
//@ driver conversion (folding=never, no build_materializations)
//@ legal: lo.*
//@ type i32 -> i16
//@ pattern composed on hi.op (benefit=4):
//@   $0 = create(lo.op, operands=root.operands[2], detached)
//@   insert($0)
//@   modify()
//@ pattern p0 on builtin.unrealized_conversion_cast:
//@   $0 = create(lo.op, types=converted(root.results))
//@   replace($0.results)
//@ pattern p2 on hi.op:
//@   replace()
"builtin.module"() ({
  %0 = "builtin.unrealized_conversion_cast"() {tag = 0 : i32} : () -> i32 loc("2")
  %1 = "builtin.unrealized_conversion_cast"(%0) {tag = 4 : i32} : (i32) -> i32 loc("5")
  "hi.op"(%0, %0, %1) : (i32, i32, i32) -> () loc("7")
}) : () -> () loc("m")
