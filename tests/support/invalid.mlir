// Programs that MLIR and the model reject. Comments mark the lines of the error and its note.

// -----
%0 = "x.def"() : () -> i32
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // note: required by region isolation constraints
  "x.end"(%0) : (i32) -> () // error: using value defined outside the region
}) : () -> ()

// -----
%0 = "x.def"() : () -> i32
"builtin.module"() ({ // note: required by region isolation constraints
  "x.holder"() ({
    "x.use"(%0) : (i32) -> () // error: using value defined outside the region
  }) : () -> ()
}) : () -> ()

// -----
%0 = "x.def"() : () -> i32
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // note: required by region isolation constraints
  "func.return"() : () -> ()
^dead:
  "x.end"(%0) : (i32) -> () // error: using value defined outside the region
}) : () -> ()

// -----
"hi.func"() ({ // note: required by region isolation constraints
  "hi.yield"(%0) : (i32) -> () // error: using value defined outside the region
}, {
^entry(%0: i32):
  "hi.yield"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "x.use"(%0) : (i32) -> () // error: operand #0 does not dominate this use
  %0 = "x.def"() : () -> i32
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  %0 = "x.def"() : () -> i32
  %1 = "x.use"(%0, %1) : (i32, i32) -> i32 // error: operand #1 does not dominate this use
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  %0 = "x.holder"() ({
    "x.use"(%0) : (i32) -> () // error: does not dominate
  }) : () -> i32
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "x.cond_br"()[^arm, ^join] : () -> ()
^arm:
  %0 = "x.def"() : () -> i32
  "x.br"()[^join] : () -> ()
^join:
  "x.end"(%0) : (i32) -> () // error: does not dominate
}) : () -> ()

// -----
"x.use"(%0) : (i32) -> () // error: does not dominate
"x.holder"() ({
  %0 = "x.def"() : () -> i32
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  %0 = "builtin.unrealized_conversion_cast"() : () -> i32 // error: no terminator
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // error: empty block
^entry:
}) : () -> ()

// -----
"x.holder"() ({ // error: empty block
  "x.end"() : () -> ()
^empty:
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // error: may not have predecessors
^entry:
  "x.br"()[^entry] : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "x.br"()[^next] : () -> () // error: must terminate its parent block
  "func.return"() : () -> ()
^next:
  "func.return"() : () -> ()
}) : () -> ()

// -----
"hi.scope"() ({
  "hi.yield"() : () -> () // error: must be the last operation
  "hi.yield"() : () -> ()
}) : () -> ()

// -----
"builtin.module"() ({ // error: 0 or 1 blocks
  "x.end"() : () -> ()
^second:
  "x.end"() : () -> ()
}) : () -> ()

// -----
"builtin.module"() ({ // error: without arguments
^entry(%0: i32):
}) : () -> ()

// -----
"builtin.module"() ({ // error: requires one block
}) : () -> ()

// -----
"builtin.module"() : () -> () // error: requires 1 regions

// -----
"builtin.module"() ({ // error: dialect-prefixed names
^entry:
}) {plain} : () -> ()

// -----
"builtin.unrealized_conversion_cast"() : () -> () // error: at least one result

// -----
%0 = "func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // error: requires 0 results
  "func.return"() : () -> ()
}) : () -> i32

// -----
"func.func"() <{sym_name = "f"}> ({ // error: 'function_type'
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> ()}> ({ // error: 'sym_name'
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = i32, sym_name = "f", sym_visibility = "private"}> ({ // error: 'function_type'
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // error: must match 'function_type'
^entry(%0: i32):
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // error: cannot have public visibility
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "secret"}> ({ // error: visibility
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // note: existing symbol
  "func.return"() : () -> ()
}) : () -> ()
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ // error: redefinition of symbol
  "func.return"() : () -> ()
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "func.func"() <{function_type = () -> (), sym_name = "g"}> ({ // error: SymbolTable
    "func.return"() : () -> ()
  }) : () -> ()
  "func.return"() : () -> ()
}) : () -> ()

// -----
%0 = "hi.add"() : () -> i32 // error: requires 2 operands

// -----
%0 = "hi.const"() <{value = 1 : i64}> : () -> i32 // error: i32 property

// -----
"hi.func"() <{function_type = i32}> ({ // error: must match
  "hi.yield"() : () -> ()
}) : () -> ()

// -----
"hi.scope"() ({
  "hi.br"() : () -> () // error: requires 1 successors
}) : () -> ()

// -----
"hi.scope"() ({
  "hi.br"()[^next] : () -> () // error: successor #0
^next(%0: i32):
  "hi.yield"() : () -> ()
}) : () -> ()

// -----
"hi.scope"() ({
  "hi.cond_br"()[^next, ^next] : () -> () // error: 'segments'
^next:
  "hi.yield"() : () -> ()
}) : () -> ()

// -----
"x.use"(%0) : (i32) -> () // error: undeclared SSA value

// -----
"x.holder"() ({
  %0 = "x.def"() : () -> i32
}) : () -> ()
"x.use"(%0) : (i32) -> () // error: undeclared SSA value

// -----
%0 = "x.def"() : () -> i32
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  %0 = "x.def"() : () -> i32 // error: redefinition of SSA value
}) : () -> ()

// -----
%0 = "x.def"() : () -> i32
"x.use"(%0) : (i64) -> () // error: has the type 'i32'

// -----
%0 = "x.def"() : () -> i32
"x.use"(%0#1) : (i32) -> () // error: no result number 1

// -----
%0 = "x.def"() : () -> i32
"x.use"(%0) : () -> () // error: expected 1 operand types

// -----
%0:2 = "x.def"() : () -> i32 // error: defines 1 results

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "x.br"()[^nowhere] : () -> () // error: undefined block
}) : () -> ()

// -----
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
^twice:
  "func.return"() : () -> ()
^twice: // error: redefinition of block
  "func.return"() : () -> ()
}) : () -> ()

// -----
"x.a"() {key, key} : () -> () // error: duplicate key

// -----
%é = "x.def"() : () -> i32 // error: names of results
