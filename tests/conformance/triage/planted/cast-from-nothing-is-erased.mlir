//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> nothing
//@ materialize source
//@ pattern p3 on hi.op (converter):
//@   $0 = create(lo.op)
//@   replace_with_multiple(regroup($0.results, like=converted(root.results)))
"builtin.module"() ({
  %0 = "hi.op"() : () -> i32 loc("5")
  "unreg.op"(%0) : (i32) -> () loc("6")
}) : () -> () loc("m")
