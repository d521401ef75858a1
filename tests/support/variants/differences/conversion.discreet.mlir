//@ format 1
//@ driver conversion (mode=analysis, listener)
//@ pattern p0 on hi.func:
//@   replace()
"builtin.module"() ({
  "hi.func"() : () -> () loc("1")
}) : () -> () loc("m")
