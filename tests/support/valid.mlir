// Programs that MLIR and the model accept. Each is parsed by itself.

// -----
// An empty text.

// -----
// A module's body is a graph region.
"x.use"(%0) : (i32) -> ()
%0 = "x.def"(%0) : (i32) -> i32

// -----
// An op's region may use the op's result, in a graph region.
%0 = "x.holder"() ({
  "x.use"(%0) : (i32) -> ()
}) : () -> i32

// -----
// A function with arguments, several results and control flow.
"func.func"() <{function_type = (i1, i32) -> i32, sym_name = "f"}> ({
^entry(%c: i1, %x: i32):
  %pair:2, %one = "x.three"() : () -> (i32, i64, f32)
  "x.cond_br"(%c)[^left, ^right] : (i1) -> ()
^left:
  "x.br"(%pair#1)[^join] : (i64) -> ()
^right:
  "x.br"(%one)[^join] : (f32) -> ()
^join(%y: i32):
  "func.return"(%pair#0) : (i32) -> ()
}) : () -> ()

// -----
// A definition may come later in the text than the use that it dominates.
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "x.br"()[^first] : () -> ()
^second:
  "x.end"(%0) : (i32) -> ()
^first:
  %0 = "x.def"() : () -> i32
  "x.br"()[^second] : () -> ()
}) : () -> ()

// -----
// Order means nothing in an unreachable block.
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "x.end"() : () -> ()
^dead:
  %0 = "x.a"(%1) : (i32) -> i32
  %1 = "x.b"(%0) : (i32) -> i32
  "x.br"()[^dead] : () -> ()
}) : () -> ()

// -----
// An unregistered op is not isolated, and its only block needs no terminator.
%0 = "x.def"() : () -> i32
"x.holder"() ({
  %1 = "builtin.unrealized_conversion_cast"(%0) : (i32) -> i64
}, {
^empty:
}, {
}) : () -> ()

// -----
// Sibling regions may use one name each.
"x.holder"() ({
  %0 = "x.def"() : () -> i32
}, {
  %0 = "x.def"() : () -> i64
}) : () -> ()

// -----
// A private declaration, and one name in two symbol tables.
"func.func"() <{function_type = (i32) -> (), sym_name = "f", sym_visibility = "private"}> ({
}) : () -> ()
"builtin.module"() <{sym_name = "inner"}> ({
  "func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "nested"}> ({
  }) : () -> ()
}) {x.note} : () -> ()

// -----
// Inherent attributes may stand among the others.
"func.func"() ({
  "func.return"() : () -> ()
}) {function_type = () -> (), sym_name = "f"} : () -> ()

// -----
// A cast may have no operands.
%0:2 = "builtin.unrealized_conversion_cast"() : () -> (i32, tuple<>)

// -----
// Aliases, locations, and punctuation within attributes and types.
#set = affine_set<(d0) : (d0 - 1 >= 0, d0 <= 4)>
#map = affine_map<(d0) -> (d0 floordiv 2)>
!buffer = memref<4x?xf32, affine_map<(i, j) -> (j, i)>>
%0 = "x.a"() {"a key" = "}, // \22é\22", maps = [#map, #set], unit} : () -> !buffer loc(#here)
%1 = "x.b"(%0) <[1, 2]> : (memref<4x?xf32, affine_map<(i, j) -> (j, i)>>) -> ((i32) -> (i1, i1))
"x.c"(%1) : ((i32) -> (i1, i1)) -> () loc(fused["a", "b":1:2])
#here = loc("file.c":3:4)

// -----
// White space is free, also within a type.
%0 : 2="x.a"( ):( )->(tuple<i32,i32>,i1) "x.b" ( %0#0 ,
  %0#1 ) // A comment.
  : (tuple<i32, i32>, i1)
  -> ()

// -----
// A resource section.
"x.a"() {data = dense_resource<blob> : tensor<1xi32>} : () -> ()
{-#
  dialect_resources: {builtin: {blob: "0x0400000001000000"}}
#-}

// -----
// The test dialect.
"hi.func"() <{function_type = (i32) -> ()}> ({
^entry(%x: i32):
  %0 = "mid.const"() <{value = -1 : i32}> : () -> f32
  %1 = "lo.add"(%x, %x) : (i32, i32) -> i32
  "hi.graph"() ({
    %2 = "hi.pure"(%2, %0) : (i32, f32) -> i32
  }) : () -> ()
  "hi.cond_br"(%x, %0)[^a, ^b] {segments = array<i32: 1, 0, 1>} : (i32, f32) -> ()
^a:
  "hi.jump"()[^b] : () -> ()
^b(%y: f32):
  "hi.yield"(%1) : (i32) -> ()
}) : () -> ()
