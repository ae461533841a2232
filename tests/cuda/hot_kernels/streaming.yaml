# Of an integer, isfinite, isinf and isnan need no load, and bitwise_not of bool is never launched.
- objects: pointwise_functions_*32
  kernels: flat_map_kernel<(?!isfinite|isinf|isnan|bitwise_not)|one_dtype

- objects: pointwise_functions_*int64
  kernels: flat_map_kernel<(?!isfinite|isinf|isnan)|one_dtype

- objects: pointwise_functions_float64
  kernels: flat_map_kernel|one_dtype
  fp64: The elements are float64.

- objects: pointwise_functions_*32
  kernels: mixed_dtypes
  narrow_loads: Each operand has a width of its own.
  fp64: A float64 operand is narrowed as it is read.
  most_fp64: 24

- objects: math_[aer]*_float32
  kernels: flat_map_kernel|one_dtype

- objects: math_trigonometry_float32
  kernels: flat_map_kernel<(?!(sin|cos|tan)_)

- objects: math_trigonometry_float32
  kernels: flat_map_kernel<(sin|cos|tan)_
  local_memory: CUDA's reduction of a huge angle uses it.
  fp64: So does that reduction, which few elements need.

# From float32, whose number is 14, to a dtype that is no wider.
- objects: kernels_lib_copy_cuda_cast_packs
  kernels: cast_packs_kernel<\(ow_dtype\)(?!9|15)\d+, \(ow_dtype\)14>

- objects: kernels_lib_copy_cuda_move
  kernels: move_rows_kernel

- objects: kernels_ops_factory_cuda_factory
  kernels: constant_rows_kernel
  has: [STG.E.128]
  narrow_loads: A fill loads nothing.

- objects: kernels_ops_join_cuda_join
  kernels: join_kernel<.*, (2|4|8|16)>

- objects: kernels_ops_rearrange_cuda_triangle
  kernels: triangle_rows_kernel

- objects: pad_cuda_pad_size*
  kernels: pad_rows_kernel
