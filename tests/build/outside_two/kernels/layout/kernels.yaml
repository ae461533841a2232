specialised_on: size
sources:
  shared: [shapes.cpp]
  cpu: [relu.cpp, transposed.cpp]
  cuda: [transposed.cpp]
kernels:
  relu:
    signature: (Tensor self) -> Tensor
    kinds: [float]
    backends: [cpu]
  transposed:
    signature: (Tensor self) -> Tensor
