//@ format 1
//@ driver conversion
//@ pattern p8 on hi.graph (benefit=3):
//@   fail()
//@ pattern p9 on hi.graph (benefit=3):
//@   fail()
"builtin.module"() ({
  "hi.graph"() : () -> () loc("2")
}) : () -> () loc("m")
