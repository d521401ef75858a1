//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ illegal: hi.*
//@ pattern p3 on hi.const:
//@   $0 = create(lo.op, types=converted(root.results))
//@   replace($0.results)
"builtin.module"() ({
  %0 = "hi.const"() <{value = 3 : i32}> : () -> i32
  %1:2 = "hi.carrying_add"(%0, %0) : (i32, i32) -> (i32, i32)
  "hi.op"() : () -> ()
}) : () -> ()
