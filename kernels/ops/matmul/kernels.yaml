specialised_on: compute
uses: [lib/gemm]
sources:
  shared: [shapes.c]
  cpu: [kernels.c]
  cuda: [kernels.c]
kernels:
  mm:
    signature: (Tensor self, Tensor mat2) -> Tensor
  bmm:
    signature: (Tensor self, Tensor mat2) -> Tensor
  addmm:
    signature: (Tensor self, Tensor mat1, Tensor mat2, Scalar beta, Scalar alpha) -> Tensor
  matmul:
    signature: (Tensor self, Tensor other) -> Tensor
  linear:
    signature: (Tensor input, Tensor weight, Tensor? bias) -> Tensor
  int_mm:
    signature: (Tensor self, Tensor mat2) -> Tensor
    kinds: [signed, unsigned]
  weight_int8pack_mm:
    signature: (Tensor self, Tensor mat2, Tensor scales) -> Tensor
    kinds: [float]
