specialised_on: size
sources:
  shared: [shapes.c]
  cpu: [cpu.c]
  cuda: [cuda.cu]
kernels:
  pad:
    signature: (Tensor self, int[] pad, str mode, Scalar? value) -> Tensor
  constant_pad:
    signature: (Tensor self, int[] pad, Scalar value) -> Tensor
