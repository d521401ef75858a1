//@ driver greedy (max_iterations=1, no fold, no merge_constants, simplify=disabled)
//@ pattern lower on hi.op:
//@   create(lo.op)
//@   erase()
"hi.op"() : () -> ()
