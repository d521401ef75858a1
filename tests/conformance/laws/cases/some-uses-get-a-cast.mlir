// No trace records the replacement for which the source materialization is built.
//@ driver conversion (no rollback)
//@ legal: lo.*
//@ materialize source
//@ pattern some on hi.op (converter):
//@   $0 = create(lo.pure, types=i64)
//@   replace_uses_if(root.operands, values=$0.results, users=lo.op)
//@   erase()
%a = "lo.pure"() : () -> i32
"hi.op"(%a) : (i32) -> ()
"lo.op"(%a) : (i32) -> ()
