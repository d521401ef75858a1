//@ format 1
//@ driver greedy (no fold)
//@ pattern p4 on hi.op:
//@   $0 = create_or_fold(mid.add, operands=root.operands, types=types_of(root.results))
//@   replace($0)
"builtin.module"() ({
  "mid.func"() ({
  ^bb0(%arg0: i32):
    %0 = "hi.const"() <{value = 0 : i32}> : () -> i32
    %1 = "hi.op"(%0, %arg0) : (i32, i32) -> i32
    "hi.yield"(%1) : (i32) -> ()
  }) : () -> ()
}) : () -> ()
