//@ format 1
//@ driver greedy
//@ pattern p0 on any op:
//@   fail()
"builtin.module"() ({
  "hi.op"() : () -> () loc("2")
  "hi.func"() ({
    "hi.yield"() : () -> () loc("7")
  }) : () -> () loc("1")
}) : () -> () loc("m")
