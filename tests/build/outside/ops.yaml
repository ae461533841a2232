- func: convert(Tensor self, ScalarType dtype) -> Tensor
  kernel: mix/convert
  cpu: [all]
  cuda: [all]
- func: is_less(Tensor self, Tensor other) -> Tensor
  kernel: mix/is_less
  cpu: [bool, ints, floats]
- func: paint_(Tensor(a!) self, Scalar value=1) -> Tensor(a!)
  cname: paint
  kernel: copy/clone
  cpu: [all]
  cuda: [int8, float32]
- func: repeated(Tensor(a) self, int offset=0) -> Tensor(a)
  kernel: parts/repeated
  cpu: [int32]
- func: survey(Tensor self, int? mistake=None) -> (Tensor[] empties, int ndim, bool is_empty)
  kernel: parts/survey
  cpu: [int32]
- func: attempt(Tensor self, Scalar echo, int mistake) -> (Tensor stored, float half, Scalar same)
  kernel: parts/attempt
  cpu: [int32]
