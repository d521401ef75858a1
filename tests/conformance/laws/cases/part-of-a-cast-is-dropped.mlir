//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> i32, f32
//@ type f32 -> nothing
//@ materialize source
//@ materialize target
//@ pattern p1 on hi.op (converter):
//@   $0 = create(lo.op, operands=adaptor)
//@   $1 = create(mid.op, types=converted(root.results))
//@   replace_with_multiple(regroup($1.results, like=converted(root.results)))
//@ pattern p2 on mid.op (converter):
//@   $0 = create(lo.op, types=converted(root.results))
//@   replace_with_multiple(regroup($0.results, like=converted(root.results)))
"builtin.module"() ({
  %0 = "hi.op"(%0) : (i32) -> i32 loc("3")
}) : () -> () loc("m")
