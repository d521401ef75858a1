//@ driver conversion
//@ legal: lo.*
//@ legal (recursive): lo.scope
//@ pattern touch on hi.op:
//@   modify(definer(root.operands))
//@   erase()
//@ pattern drop on hi.pure:
//@   erase()
%a = "lo.pure"() : () -> i32
"hi.op"(%a) : (i32) -> ()
"lo.scope"() ({
  "hi.pure"() : () -> () loc("inner")
  "lo.yield"() : () -> ()
}) : () -> ()
