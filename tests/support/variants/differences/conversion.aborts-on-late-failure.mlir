//@ driver conversion (no rollback)
//@ pattern late on hi.op:
//@   create(lo.op)
//@   fail()
"hi.op"() : () -> ()
