//@ driver conversion
//@ legal: lo.*
//@ pattern lower on hi.op:
//@   create(lo.op)
//@   erase()
"lo.func"() ({
  "lo.jump"()[^second] : () -> ()
^first:
  "hi.op"() : () -> ()
  "lo.yield"() : () -> ()
^second:
  "hi.op"() : () -> ()
  "lo.jump"()[^first] : () -> ()
}) : () -> ()
