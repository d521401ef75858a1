// Lowers `complex<f32>` to two floats. It has two mistakes, which docs/tutorial.md finds.
//@ driver conversion
//@ illegal: complex.*
//@ legal: builtin.module
//@ dynamic (types=[operands, results]): arith.*, cf.*, func.call, func.return, scf.yield
//@ dynamic (types=[operands, results, arguments]): scf.for
//@ dynamic (types=[signature, arguments]): func.func
//@ type complex<f32> -> f32, f32
//@ materialize source
//@ materialize target
//@ pattern packed on complex.add (converter, benefit=2):
//@   $sum = create(simd.add, operands=adaptor, types=[f32, f32])
//@   replace_with_multiple(group($sum.results))
//@ pattern func on func.func (converter):
//@   convert_function()
//@   convert_region_types()
//@ pattern ret on func.return (converter):
//@   $0 = create(func.return, operands=adaptor)
//@   erase()
//@ pattern call on func.call (converter):
//@   $0 = create(func.call, operands=adaptor, types=converted(root.results), like=root)
//@   replace_with_multiple(regroup($0.results, like=converted(root.results)))
//@ pattern mk on complex.create (converter):
//@   replace_with_multiple(group(adaptor))
//@ pattern re on complex.re (converter):
//@   replace(adaptor[0][0])
//@ pattern add on complex.add (converter):
//@   $re = create(arith.addf, operands=[adaptor[0][0], adaptor[1][0]], types=f32)
//@   $im = create(arith.addf, operands=[adaptor[0][1], adaptor[1][1]], types=f32)
//@   replace_with_multiple(group([$re.results, $im.results]))
//@ pattern sel on arith.select (converter):
//@   $re = create(arith.select, operands=[adaptor[0], adaptor[1][0], adaptor[2][0]], types=f32)
//@   $im = create(arith.select, operands=[adaptor[0], adaptor[1][1], adaptor[2][1]], types=f32)
//@   replace_with_multiple(group([$re.results, $im.results]))
//@ pattern for on scf.for (converter):
//@   $new = create(scf.for, operands=adaptor, types=converted(root.results), regions=1, like=root)
//@   inline_region(into=$new)
//@   replace_with_multiple(regroup($new.results, like=converted(root.results)))
//@ pattern yield on scf.yield (converter):
//@   $0 = create(scf.yield, operands=adaptor)
//@   erase()
//@ pattern br on cf.br (converter):
//@   $0 = create(cf.br, operands=adaptor, like=root)
//@   erase()
//@ pattern condbr on cf.cond_br (converter):
//@   $0 = create(cf.cond_br, operands=adaptor, like=root, properties={operandSegmentSizes = array<i32: 1, 2, 0>})
//@   erase()
"builtin.module"() ({
  "func.func"() <{function_type = (complex<f32>) -> complex<f32>, sym_name = "ext", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (complex<f32>, index, i1) -> complex<f32>, sym_name = "acc"}> ({
  ^bb0(%arg0: complex<f32>, %arg1: index, %arg2: i1):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 1.000000e+00 : f32}> : () -> f32
    %3 = "complex.create"(%2, %2) : (f32, f32) -> complex<f32>
    %4 = "scf.for"(%0, %arg1, %1, %3) ({
    ^bb0(%arg3: index, %arg4: complex<f32>):
      %10 = "complex.add"(%arg4, %arg0) <{fastmath = #arith.fastmath<none>}> : (complex<f32>, complex<f32>) -> complex<f32>
      %11 = "func.call"(%10) <{callee = @ext}> : (complex<f32>) -> complex<f32>
      "scf.yield"(%11) : (complex<f32>) -> ()
    }) : (index, index, index, complex<f32>) -> complex<f32>
    %5 = "complex.re"(%4) <{fastmath = #arith.fastmath<none>}> : (complex<f32>) -> f32
    %6 = "arith.cmpf"(%5, %2) <{fastmath = #arith.fastmath<none>, predicate = 2 : i64}> : (f32, f32) -> i1
    %7 = "arith.andi"(%6, %arg2) : (i1, i1) -> i1
    "cf.cond_br"(%7, %4)[^bb2, ^bb1] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, complex<f32>) -> ()
  ^bb1:  // pred: ^bb0
    %8 = "arith.select"(%arg2, %arg0, %3) : (i1, complex<f32>, complex<f32>) -> complex<f32>
    "cf.br"(%8)[^bb2] : (complex<f32>) -> ()
  ^bb2(%9: complex<f32>):  // 2 preds: ^bb0, ^bb1
    "func.return"(%9) : (complex<f32>) -> ()
  }) : () -> ()
}) : () -> ()
