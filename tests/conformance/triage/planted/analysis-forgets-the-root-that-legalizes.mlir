//@ format 1
//@ driver conversion (mode=analysis)
//@ type i32 -> f64
//@ materialize target
//@ pattern p0 on hi.op:
//@   fail()
//@ pattern p13 on hi.op (converter):
//@   $0 = create(lo.op, operands=adaptor, types=types_of(adaptor))
//@   legalize($0)
//@   replace_with_multiple($0.results)
"builtin.module"() ({
  "func.func"() <{function_type = (i32) -> tuple<>, sym_name = "f1"}> ({
  ^bb0(%arg0: i32 loc("23")):
    %0 = "hi.op"(%arg0) : (i32) -> i32 loc("3")
    %1 = "lo.op"() : () -> tuple<> loc("5")
    "func.return"(%1) : (tuple<>) -> () loc("22")
  }) : () -> () loc("1")
}) : () -> () loc("m")
