# The family and its kernel have the names of built-in ones, which must not matter.
specialised_on: size
sources:
  shared: [shapes.c]
  cpu: [cpu.c]
  cuda: [cuda.cu]
kernels:
  clone:
    signature: (Tensor(a!) self, Scalar value) -> Tensor(a!)
