//@ driver greedy (ops=user, listener, claims=terminating)
//@ pattern sink on lo.op:
//@   if not has_attribute(done)
//@   move_op(before(root), op=definer(root.operands))
//@   modify(attributes={done})
//@ pattern mark on hi.op:
//@   if not has_attribute(seen)
//@   modify(attributes={seen})
%0 = "hi.op"() : () -> i32
"mid.op"() : () -> ()
"lo.op"(%0) : (i32) -> () loc("user")
