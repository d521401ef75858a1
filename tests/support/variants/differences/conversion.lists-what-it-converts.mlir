//@ format 1
//@ driver conversion (mode=analysis)
//@ legal: builtin.module
"builtin.module"() ({
^bb0:
}) : () -> () loc("m")
