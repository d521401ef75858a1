//@ driver conversion (mode=analysis)
//@ legal (recursive): lo.func
"lo.func"() ({
  "hi.yield"() : () -> ()
}) : () -> ()
