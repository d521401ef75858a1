//@ format 1
//@ driver conversion
//@ dynamic: lo.op
//@ type i32 -> nothing
//@ pattern p2 on hi.op:
//@   $0 = create(lo.op)
//@   replace_with_multiple(regroup($0.results, like=converted(root.results)))
"builtin.module"() ({
  %0 = "hi.op"() : () -> i32
  "hi.op"(%0) : (i32) -> ()
}) : () -> ()
