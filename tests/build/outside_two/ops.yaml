- func: two::softsign(Tensor self) -> Tensor
  kernel: maps/softsign
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [int8, floats]

- &blend
  func: two::blend.Tensor(Tensor self, Tensor other, Tensor where, Scalar weight=1) -> Tensor
  kernel: maps/blend
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [uint8, bfloat16, float32]
- <<: *blend
  func: two::blend.Scalar(Tensor self, Scalar other, Tensor where, float weight) -> Tensor
  inplace: blend_.Number

- func: two::exceeds(Tensor self, Tensor other) -> Tensor
  kernel: maps/exceeds
  inplace: true
  cpu: [int8, uint64, bfloat16, float32]
  cuda: [float32]

- func: two::imag(Tensor self) -> Tensor
  kernel: maps/imag
  cpu: [complex]
  cuda: [complex]

- func: two::relu(Tensor self) -> Tensor
  kernel: layout/relu
  cpu: [floats]

- func: transposed(Tensor self) -> Tensor
  kernel: layout/transposed
  cpu: [float32]
  cuda: [float32]
