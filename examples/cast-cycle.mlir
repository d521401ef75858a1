//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type f64 -> i32
//@ type i32 -> i64
//@ materialize source
//@ materialize target
//@ pattern forward on hi.copy (converter):
//@   replace(adaptor)
//@ pattern lower on hi.yield (converter):
//@   $0 = create(lo.yield, operands=adaptor)
//@   erase()
"builtin.module"() ({
  "lo.func"() ({
  ^bb0(%arg0: f64):
    %0 = "hi.copy"(%arg0) : (f64) -> i32
    "hi.yield"(%0) : (i32) -> ()
  }) : () -> ()
}) : () -> ()
