//@ format 1
//@ driver conversion (listener)
//@ pattern p10 on hi.graph:
//@   $0 = create(mid.graph)
//@   replace()
"builtin.module"() ({
  "hi.graph"() : () -> () loc("1")
}) : () -> () loc("m")
