//@ format 1
//@ driver conversion (listener)
//@ legal: lo.*
//@ illegal: hi.*, mid.*
//@ legal: builtin.module
//@ legal (recursive): mid.graph
//@ legal: hi.pure, hi.add, hi.scope, hi.jump
//@ type index -> i16
//@ type i64 -> i32
//@ type i32 -> index
//@ materialize target (declines=i32)
//@ pattern p0 on hi.func (converter):
//@   if has_blocks(1)
//@   $0 = create(lo.func, operands=adaptor, types=converted(root.results), like=root, regions=1)
//@   inline_region(into=$0)
//@   convert_region_types($0)
//@   modify($0, sync_function_type)
//@   replace($0.results)
//@ pattern p1 on hi.op (benefit=2, converter):
//@   $0 = create(lo.op, operands=adaptor, types=converted(root.results), like=root)
//@   replace($0.results)
//@ pattern p4 on hi.unguarded_add (benefit=5, converter):
//@   if same_types(types_of(root.results), right=index)
//@   $0 = create(lo.copy, operands=root.operands, types=types_of(root.operands))
//@   $1 = create(lo.unguarded_add, operands=$0.results, types=converted(root.results), like=root)
//@   replace($1.results)
//@ pattern p5 on hi.const (benefit=6):
//@   $0 = create(mid.const, operands=root.operands, types=types_of(root.results), like=root)
//@   replace($0.results)
//@ pattern p6 on mid.const (benefit=7, converter):
//@   if same_types(types_of(root.results), right=i64)
//@   $0 = create(lo.const, operands=root.operands, types=converted(root.results), like=root)
//@   replace($0.results)
"builtin.module"() ({
  "hi.func"() <{function_type = (index, index) -> ()}> ({
  ^bb0(%arg0: index loc("41"), %arg1: index loc("42")):
    %0 = "hi.const"() <{value = 2 : i32}> : () -> i64 loc("8")
    %1 = "hi.unguarded_add"(%0, %0) {tag = 3 : i32} : (i64, i64) -> i64 loc("9")
    %2 = "hi.scope"() ({
    }, {
      "hi.graph"() ({
      ^bb0(%arg2: index loc("45"), %arg3: index loc("46")):
        "hi.func"() <{function_type = (i64) -> ()}> ({
        ^bb0(%arg4: i64 loc("47")):
          "hi.graph"() ({
            %3 = "hi.pure"(%4) {cyclic, tag = 0 : i32} : (i64) -> i64 loc("32")
            %4 = "hi.pure"(%5) {cyclic, tag = 0 : i32} : (index) -> i64 loc("34")
            %5 = "hi.pure"(%3) {tag = 0 : i32} : (i64) -> index loc("36")
          }) : () -> () loc("30")
          "hi.yield"(%arg4) : (i64) -> () loc("38")
        }) {tag = 2 : i32} : () -> () loc("29")
      }) {tag = 1 : i32} : () -> () loc("27")
      "hi.yield"() : () -> () loc("39")
    }) {tag = 2 : i32} : () -> index loc("19")
    "hi.yield"() : () -> () loc("40")
  }) {tag = 5 : i32} : () -> () loc("1")
}) : () -> () loc("m")
