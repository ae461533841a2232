specialised_on: compute
uses: [lib/planes, lib/slices, lib/views]
sources:
  shared: [shapes.c, cpu/walk.c]
  cpu:
    - kernels.c
    - cpu/sum.c
    - cpu/nan_sum.c
    - cpu/scan.c
    - cpu/product.c
    - cpu/any_all.c
    - cpu/min_max.c
    - cpu/argmax.c
    - cpu/variance.c
    - cpu/windows.c
  cuda: [kernels.c, cuda/reduce.cu, cuda/windows.cu]
kernels:
  sum:
    signature: (Tensor self, ScalarType? dtype) -> Tensor
  sum_dims:
    signature: (Tensor self, int[1]? dim, bool keepdim, ScalarType? dtype) -> Tensor
  nansum:
    signature: (Tensor self, int[1]? dim, bool keepdim, ScalarType? dtype) -> Tensor
  unfold_backward:
    signature: (Tensor grad_in, int[] input_sizes, int dim, int size, int step) -> Tensor
  cumsum:
    signature: (Tensor self, int dim, ScalarType? dtype) -> Tensor
  prod:
    signature: (Tensor self, ScalarType? dtype) -> Tensor
  prod_dim:
    signature: (Tensor self, int dim, bool keepdim, ScalarType? dtype) -> Tensor
  mean:
    signature: (Tensor self, ScalarType? dtype) -> Tensor
    kinds: &fractional [float, complex]
  mean_dims:
    signature: (Tensor self, int[1]? dim, bool keepdim, ScalarType? dtype) -> Tensor
    kinds: *fractional
  nanmean:
    signature: (Tensor self, int[1]? dim, bool keepdim, ScalarType? dtype) -> Tensor
    kinds: *fractional
  var:
    signature: (Tensor self, int[1]? dim, bool unbiased, bool keepdim) -> Tensor
    kinds: *fractional
  var_correction:
    signature: (Tensor self, int[1]? dim, Scalar? correction, bool keepdim) -> Tensor
    kinds: *fractional
  std_dims:
    signature: (Tensor self, int[1]? dim, bool unbiased, bool keepdim) -> Tensor
    kinds: *fractional
  std_correction:
    signature: (Tensor self, int[1]? dim, Scalar? correction, bool keepdim) -> Tensor
    kinds: *fractional
  any:
    signature: (Tensor self) -> Tensor
  any_dim:
    signature: (Tensor self, int dim, bool keepdim) -> Tensor
  any_dims:
    signature: (Tensor self, int[]? dim, bool keepdim) -> Tensor
  all:
    signature: (Tensor self) -> Tensor
  all_dim:
    signature: (Tensor self, int dim, bool keepdim) -> Tensor
  all_dims:
    signature: (Tensor self, int[]? dim, bool keepdim) -> Tensor
  greatest:
    signature: (Tensor self) -> Tensor
    kinds: &ordered [bool, unsigned, signed, float]
  least:
    signature: (Tensor self) -> Tensor
    kinds: *ordered
  amax:
    signature: (Tensor self, int[1] dim, bool keepdim) -> Tensor
    kinds: *ordered
  amin:
    signature: (Tensor self, int[1] dim, bool keepdim) -> Tensor
    kinds: *ordered
  max_dim:
    signature: (Tensor self, int dim, bool keepdim) -> (Tensor, Tensor)
    kinds: *ordered
  min_dim:
    signature: (Tensor self, int dim, bool keepdim) -> (Tensor, Tensor)
    kinds: *ordered
  argmax:
    signature: (Tensor self, int? dim, bool keepdim) -> Tensor
    kinds: *ordered
  argmin:
    signature: (Tensor self, int? dim, bool keepdim) -> Tensor
    kinds: *ordered
