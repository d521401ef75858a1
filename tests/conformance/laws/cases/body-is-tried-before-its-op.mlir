//@ format 1
//@ driver conversion
//@ legal (recursive): lo.func
//@ dynamic (types=arguments): hi.func
//@ type i32 -> nothing
//@ pattern composed on hi.op:
//@   $0 = convert_signature(root.block_of, append=i32)
//@   modify(root.parent)
//@   modify()
//@ pattern p0 on hi.func:
//@   $0 = create(lo.func, regions=1)
//@   inline_region(into=$0)
//@   modify()
"builtin.module"() ({
  "hi.func"() ({
    "hi.op"() : () -> () loc("2")
    "hi.yield"() : () -> () loc("9")
  }) : () -> () loc("1")
}) : () -> () loc("m")
