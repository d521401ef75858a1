//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type tuple<i32, i32> -> i32
//@ materialize source
//@ pattern p0 on hi.func:
//@   $0 = create(lo.func, regions=2)
//@   inline_region(into=$0)
//@   convert_region_types($0)
//@   replace()
//@ pattern p5 on hi.op:
//@   replace_with_multiple(adaptor)
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: tuple<i32, i32> loc("8")):
    %0 = "hi.op"(%arg0) : (tuple<i32, i32>) -> tuple<i32, i32> loc("6")
    "hi.yield"(%0, %arg0) : (tuple<i32, i32>, tuple<i32, i32>) -> () loc("7")
  }) : () -> () loc("1")
}) : () -> () loc("m")
