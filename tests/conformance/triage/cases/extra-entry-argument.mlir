// A function whose entry block has one more argument than its type has inputs.
//@ driver conversion
//@ legal: lo.*
//@ dynamic (types=signature): lo.kernel
//@ type i32 -> i64
//@ materialize source
//@ pattern sig on lo.kernel (converter):
//@   convert_function()
"lo.kernel"() <{function_type = (i32) -> ()}> ({
^bb0(%a: i32, %extra: f32):
  "lo.op"(%a, %extra) : (i32, f32) -> ()
  "lo.yield"() : () -> ()
}) : () -> ()
