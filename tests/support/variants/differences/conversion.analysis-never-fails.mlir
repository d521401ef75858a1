//@ format 1
//@ driver conversion (mode=analysis)
//@ legal: lo.*
//@ type i32 -> nothing
//@ pattern p0 on hi.func:
//@   $0 = create(lo.func, regions=1, detached)
//@   inline_region(into=$0)
//@   insert($0)
//@   convert_region_types($0)
//@   replace()
"builtin.module"() ({
  "hi.func"() ({
  ^bb0(%arg0: i32 loc("19")):
    "hi.op"(%arg0) : (i32) -> () loc("3")
    "hi.yield"() : () -> () loc("16")
  }) : () -> () loc("1")
}) : () -> () loc("m")
