//@ format 1
//@ driver conversion (ops=[8, 3, 2])
//@ legal: lo.*
//@ type i32 -> i16, i16, i16
//@ materialize source
//@ pattern split on hi.pure:
//@   $0 = create(lo.op, types=converted(root.results))
//@   replace_with_multiple(regroup($0.results, like=converted(root.results)))
//@ pattern repack on hi.op (converter):
//@   replace_with_multiple(regroup(adaptor, like=converted(root.results)))
"builtin.module"() ({
  %0 = "hi.pure"() : () -> i32 loc("2")
  %1:3 = "hi.op"(%0) : (i32) -> (i16, i16, i16) loc("3")
  %2 = "hi.op"(%1#2, %1#2, %1#0) : (i16, i16, i16) -> i32 loc("8")
  "hi.op"(%2) : (i32) -> ()
}) : () -> ()
