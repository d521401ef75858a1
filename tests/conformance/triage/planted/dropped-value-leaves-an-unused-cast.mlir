//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ type i32 -> nothing
//@ pattern p1 on mid.func:
//@   convert_region_types()
//@   $1 = create(lo.func, regions=1)
//@   inline_region(into=$1)
//@   replace()
"builtin.module"() ({
  "mid.func"() ({
  ^bb0(%arg0: i32 loc("9")):
    "hi.op"(%arg0) : (i32) -> () loc("2")
    "hi.yield"() : () -> () loc("8")
  }) : () -> () loc("1")
}) : () -> () loc("m")
