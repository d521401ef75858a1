//@ format 1
//@ driver greedy (max_iterations=3, max_rewrites=3, simplify=normal)
//@ pattern p0 on hi.op:
//@   if named([hi.op, mid.op, lo.op, hi.pure, mid.pure, lo.pure, hi.copy, mid.copy, lo.copy, hi.const, mid.const, lo.const, hi.add, mid.add, lo.add, hi.scope, mid.scope, lo.scope, hi.graph, mid.graph, lo.graph], op=root.parent)
//@   if not has_attribute(p0, op=root.parent)
//@   if unused(root.results)
//@   modify(root.parent, attributes={p0 = unit})
//@ pattern p1 on hi.op:
//@   if unused(root.results)
//@   $0 = create(hi.op, operands=root.operands, types=types_of(root.results), like=root)
//@   replace($0.results)
"builtin.module"() ({
  "mid.func"() <{function_type = (i32, i32, i32) -> ()}> ({
  ^bb0(%arg0: i32 loc("22"), %arg1: i32 loc("23"), %arg2: i32 loc("24")):
    %0 = "hi.op"() : () -> i32 loc("f0h")
    "hi.br"(%0)[^bb1] : (i32) -> () loc("f0j")
  ^bb1(%1: i32 loc("f0a")):  // pred: ^bb0
    "hi.graph"() ({
      %4 = "mid.pure"(%6) {tag = 0 : i32} : (i64) -> i64 loc("5")
      %5 = "hi.const"() <{value = 2 : i32}> : () -> i64 loc("6")
      %6 = "mid.unguarded_add"(%7, %5) {tag = 0 : i32} : (i32, i64) -> i64 loc("7")
      %7 = "mid.pure"(%4) {tag = 0 : i32} : (i64) -> i32 loc("9")
    }) : () -> () loc("2")
    "hi.br"()[^bb2] : () -> () loc("f0j0")
  ^bb2:  // 2 preds: ^bb1, ^bb3
    %2 = "mid.op"() {tag = 1 : i32} : () -> i64 loc("15")
    %3 = "builtin.unrealized_conversion_cast"() {tag = 3 : i32} : () -> i64 loc("16")
    "hi.cond_br"()[^bb3, ^bb4] {segments = array<i32: 0, 0, 0>} : () -> () loc("f0")
  ^bb3:  // pred: ^bb2
    "hi.br"()[^bb2] : () -> () loc("f0j1")
  ^bb4:  // pred: ^bb2
    "hi.yield"() : () -> () loc("21")
  }) {tag = 1 : i32} : () -> () loc("1")
}) : () -> () loc("m")
