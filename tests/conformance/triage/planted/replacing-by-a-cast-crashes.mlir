//@ format 1
//@ driver conversion
//@ type i32 -> i64, f32
//@ pattern p5 on hi.op (converter):
//@   replace_with_multiple(regroup(adaptor, like=converted(root.results)))
"builtin.module"() ({
  %0 = "lo.op"() : () -> i32 loc("7")
  %1:2 = "hi.op"(%0) : (i32) -> (i64, f32) loc("8")
}) : () -> () loc("m")
