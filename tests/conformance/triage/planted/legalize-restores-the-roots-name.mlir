//@ format 1
//@ driver conversion
//@ legal: lo.func
//@ illegal: hi.func
//@ pattern p0 on hi.func:
//@   legalize_region()
//@   $1 = create(lo.func)
//@   replace_with_multiple()
"builtin.module"() ({
  "hi.func"() ({
  }) : () -> () loc("1")
}) : () -> () loc("m")
