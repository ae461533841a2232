sources:
  shared: [shapes.c]
  cpu: [cpu.c]
  cuda: [cuda.cu]
kernels:
  sliding_median:
    signature: (Tensor self, int window, int dim) -> (Tensor values, Tensor indices)
    kinds: [bool, unsigned, signed, float]
