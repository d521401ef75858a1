//@ format 1
//@ driver conversion (ops=9)
//@ pattern redirect on hi.op:
//@   replace_uses(definer(root.operands[1]).results, values=root.operands[0])
//@   erase()
"builtin.module"() ({
  %0 = "hi.op"() : () -> i32 loc("6")
  %1 = "hi.op"(%0) : (i32) -> i32 loc("7")
  %2 = "hi.op"(%1) : (i32) -> i32 loc("8")
  "hi.op"(%2, %0) : (i32, i32) -> () loc("9")
}) : () -> () loc("m")
