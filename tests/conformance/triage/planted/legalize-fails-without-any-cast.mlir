//@ format 1
//@ driver conversion
//@ pattern p0 on hi.func:
//@   legalize_region()
//@   replace_with_multiple()
"builtin.module"() ({
  "hi.func"() ({
  }) : () -> () loc("1")
}) : () -> () loc("m")
