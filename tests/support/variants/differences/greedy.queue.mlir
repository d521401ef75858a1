//@ format 1
//@ driver greedy
//@ pattern p1 on any op:
//@   if named(hi.op)
//@   $0 = create(mid.op)
//@   replace()
"builtin.module"() ({
  "hi.func"() ({
    "hi.op"() : () -> () loc("6")
    "hi.yield"() : () -> () loc("7")
  }) : () -> () loc("1")
}) : () -> () loc("m")
