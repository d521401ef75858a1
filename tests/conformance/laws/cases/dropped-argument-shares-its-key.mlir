// The second of two arguments is dropped, and a later one has the same id, position and type.
//@ driver conversion (no build_materializations)
//@ legal: lo.*
//@ type i32 -> i64, i32
//@ pattern first on hi.func (benefit=2):
//@   convert_region_types()
//@   convert_signature(root.body, arguments=[retype([i32, i32]), retype()])
//@   modify()
//@ pattern second on hi.func:
//@   $0 = create(lo.func, regions=1)
//@   inline_region(into=$0)
//@   convert_region_types($0)
//@   erase()
"hi.func"() ({
^entry(%a: i32):
  "lo.yield"(%a) : (i32) -> ()
}) : () -> ()
