sources:
  shared: [shapes.c]
  cpu: [cpu.c]
  cuda: [cuda.cu]
kernels:
  convert:
    signature: (Tensor self, ScalarType dtype) -> Tensor
  is_less:
    signature: (Tensor self, Tensor other) -> Tensor
    kinds: [bool, unsigned, signed, float]
    backends: [cpu]
