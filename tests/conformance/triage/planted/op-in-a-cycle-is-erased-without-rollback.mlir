//@ format 1
//@ driver conversion (no rollback)
//@ legal: lo.*
//@ type i32 -> f32
//@ materialize source
//@ pattern p3 on hi.op (converter):
//@   $0 = create(lo.op, operands=root.operands, types=converted(root.results))
//@   replace_with_multiple($0.results)
"builtin.module"() ({
  %0 = "hi.op"(%0) : (i32) -> i32 loc("4")
}) : () -> () loc("m")
