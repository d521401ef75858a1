//@ format 1
//@ driver conversion
//@ legal: lo.*
//@ dynamic (types=operands): hi.scope
//@ materialize source
//@ converter (first=(type=i32, only=results))
//@ pattern drop on mid.graph (converter):
//@   $0 = convert_signature(root.body, arguments=remap([]))
//@   $1 = create(lo.graph, regions=2)
//@   inline_region(into=$1)
//@   erase()
"builtin.module"() ({
  "mid.graph"() ({
  ^bb0(%arg0: i32):
    "hi.scope"(%arg0) : (i32) -> ()
  }) : () -> ()
}) : () -> ()
