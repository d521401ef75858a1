//@ format 1
//@ driver conversion (listener)
"builtin.module"() ({
  %0 = "lo.const"() <{value = 0 : i32}> : () -> i32
  %1 = "hi.unguarded_add"(%0, %0) : (i32, i32) -> i32
}) : () -> ()
