//@ format 1
//@ driver conversion (mode=full)
//@ illegal: hi.*
//@ legal: lo.*, builtin.module
//@ dynamic (types=arguments): hi.func
//@ type !counted.ref -> !ptr.raw
//@ pattern drop-ref-arguments on hi.func (converter):
//@   $0 = convert_signature(root.body, arguments=[retype(!ptr.raw), retype(i32)], append=!ptr.raw)
//@   $1 = convert_signature(root.body(index=1), arguments=[remap(root.body.arguments[2]), retype(i32)])
//@   modify(sync_function_type)
//@ pattern assign-then-branch on hi.br (converter):
//@   $0 = create(lo.op, operands=[adaptor[0], root.parent.body.arguments[2]], attributes={assign = unit})
//@   $1 = create(lo.br, operands=adaptor[1], successors=root.successor)
//@   erase()
//@ pattern lower-user on hi.op (converter):
//@   $0 = create(lo.op, operands=adaptor)
//@   erase()
"builtin.module"() ({
  "hi.func"() <{function_type = (!counted.ref, i32) -> ()}> ({
  ^bb0(%arg0: !counted.ref loc("1a"), %arg1: i32 loc("1b")):
    "hi.br"(%arg0, %arg1)[^bb1] : (!counted.ref, i32) -> ()
  ^bb1(%0: !counted.ref loc("1c"), %1: i32 loc("1d")):  // pred: ^bb0
    "hi.op"(%0, %1) : (!counted.ref, i32) -> ()
    "lo.yield"() : () -> ()
  }) : () -> ()
}) : () -> ()
