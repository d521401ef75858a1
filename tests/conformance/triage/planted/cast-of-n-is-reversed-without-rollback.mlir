//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i16 -> i32
//@ type i32 -> i32, i32
//@ materialize source
//@ pattern p3 on hi.op (converter):
//@   $0 = create(lo.op, types=converted(root.results))
//@   replace_with_multiple(regroup($0.results, like=converted(root.results)))
//@ pattern p13 on hi.op (converter):
//@   $0 = create(hi.op, types=converted(root.results))
//@   replace_with_multiple($0.results)
"builtin.module"() ({
  %0 = "hi.op"() : () -> i16 loc("10")
  "lo.op"(%0) : (i16) -> () loc("11")
}) : () -> () loc("m")
