//@ format 1
//@ driver greedy (ops=[listed, dead], listener)
//@ pattern lower on hi.op:
//@   $0 = create(lo.op)
//@   erase()
"builtin.module"() ({
  "hi.func"() ({
    "hi.yield"() : () -> ()
  ^bb1:
    "hi.op"() : () -> () loc("listed")
    %0 = "hi.pure"() : () -> i32 loc("dead")
    "hi.yield"() : () -> ()
  }) : () -> ()
}) : () -> ()
