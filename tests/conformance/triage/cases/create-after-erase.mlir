// A pattern erases its root, and then creates an op wherever the rewriter points.
//@ driver conversion (no rollback)
//@ legal: lo.*
//@ pattern late on hi.op:
//@   erase()
//@   $n = create(lo.op, at=here)
"lo.func"() ({
  "lo.pure"() : () -> ()
  "hi.op"() : () -> ()
  "lo.yield"() : () -> ()
}) : () -> ()
