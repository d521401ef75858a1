//@ format 1
//@ driver greedy (ops=u3, strictness=existing-ops)
//@ pattern p2 on lo.op:
//@   if not has_attribute(p2)
//@   $0 = split_block(after())
//@   $1 = create(lo.br, successors=$0, at=end(root.block_of))
//@   modify(attributes={p2 = unit})
//@ pattern p6 on any op:
//@   fail()
"builtin.module"() ({
  "lo.scope"() ({
    "lo.op"() : () -> () loc("u3")
    "mid.yield"() : () -> () loc("23")
  }) : () -> () loc("4")
}) : () -> () loc("m")
