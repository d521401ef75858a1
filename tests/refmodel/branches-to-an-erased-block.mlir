//@ format 1
//@ driver conversion (mode=analysis)
//@ legal: lo.*
//@ pattern cut on hi.func:
//@   $0 = split_block(start(root.body))
//@   erase_block($0)
//@   $2 = create(lo.br, successors=$0, at=end(root.body))
//@   modify()
"builtin.module"() ({
  "hi.func"() ({
    "hi.yield"() : () -> ()
  }) : () -> ()
}) : () -> ()
