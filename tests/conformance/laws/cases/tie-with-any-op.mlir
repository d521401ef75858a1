//@ format 1
//@ driver greedy
//@ pattern earlier on any op:
//@   if named(hi.op)
//@   $0 = create(lo.op)
//@   erase()
//@ pattern later on hi.op:
//@   $0 = create(mid.op)
//@   erase()
"builtin.module"() ({
  "hi.op"() : () -> ()
}) : () -> ()
