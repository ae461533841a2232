shape_only: true
sources:
  shared: [shapes.c]
kernels:
  repeated:
    signature: (Tensor(a) self, int offset) -> Tensor(a)
  survey:
    signature: (Tensor self, int? mistake) -> (Tensor[], int, bool)
  attempt:
    signature: (Tensor self, Scalar echo, int mistake) -> (Tensor, float, Scalar)
