//@ format 1
//@ driver conversion (no rollback, folding=after-patterns)
//@ pattern p3 on hi.pure:
//@   $0 = create(mid.pure, operands=adaptor, types=converted(root.results))
//@   replace_with_multiple($0.results)
"builtin.module"() ({
  %0 = "hi.pure"() {tag = 1 : i32} : () -> i32 loc("3")
}) : () -> () loc("m")
