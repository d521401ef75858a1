//@ format 1
//@ driver conversion
"builtin.module"() ({
  %0:2 = "builtin.unrealized_conversion_cast"(%0#1) {cyclic} : (i32) -> (i32, i32) loc("24")
}) : () -> () loc("m")
