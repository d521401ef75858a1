//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> i64, f32
//@ materialize target
//@ pattern p5 on hi.op (converter):
//@   replace_with_multiple(regroup(adaptor, like=converted(root.results)))
//@ pattern p15 on hi.pure (converter):
//@   $0 = create(lo.op, operands=adaptor)
//@   replace_with_multiple()
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: i32 loc("32")):
    "hi.pure"(%arg0) : (i32) -> () loc("6")
    %0:2 = "hi.op"(%arg0) : (i32) -> (i64, f32) loc("8")
    "hi.yield"() : () -> () loc("31")
  }) : () -> () loc("1")
}) : () -> () loc("m")
