//@ format 1
//@ driver greedy
//@ pattern p1 on any op:
//@   if named(hi.op)
//@   $0 = create(mid.op, types=types_of(root.results))
//@   replace($0.results)
"builtin.module"() ({
  "hi.func"() ({
    %0 = "hi.op"() : () -> i32 loc("6")
    "hi.yield"(%0) : (i32) -> () loc("7")
  }) : () -> () loc("1")
}) : () -> () loc("m")
