//@ format 1
//@ driver greedy (max_rewrites=2)
//@ pattern p0 on hi.op:
//@   $0 = create(mid.copy)
//@   modify()
"builtin.module"() ({
  "hi.op"() : () -> () loc("5")
  "hi.op"() : () -> () loc("12")
}) : () -> () loc("m")
