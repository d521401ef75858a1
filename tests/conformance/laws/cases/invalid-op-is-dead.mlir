//@ format 1
//@ driver greedy (simplify=disabled)
//@ pattern loop on mid.op:
//@   $0 = create(lo.scope, regions=1)
//@   $1 = create_block($0)
//@   $2 = create(lo.br, successors=$1, at=end($1))
//@   erase()
"builtin.module"() ({
  "mid.op"() : () -> () loc("1")
}) : () -> () loc("m")
