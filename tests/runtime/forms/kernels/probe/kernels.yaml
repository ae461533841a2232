shape_only: true
sources:
  shared: [arguments.c, results.c]
  cpu: [evens.c]
kernels:
  required:
    signature: >-
      (Tensor self, Scalar scalar, bool flag, int count, float real, str text, ScalarType dtype,
      Device device, Stream stream, Layout layout, MemoryFormat format) -> ()
  optional:
    signature: >-
      (Tensor self, Tensor? other, Scalar? scalar, bool? flag, int? count, float? real, str? text,
      ScalarType? dtype, Device? device, Stream? stream, Layout? layout, MemoryFormat? format,
      int[]? ints, Tensor[]? tensors) -> ()
  lists:
    signature: >-
      (Tensor[] tensors, Tensor?[] holes, Scalar[] scalars, bool[] flags, int[] ints,
      float[] reals, str[] texts) -> ()
  stamp:
    signature: (Tensor(a!)[] tensors, Scalar value) -> ()
  facts:
    signature: (Tensor self) -> (Scalar, bool, int, float, ScalarType, Device)
  rows:
    signature: (Tensor(a) self) -> Tensor(a)[]
  cell:
    signature: (Tensor self, Tensor other, ScalarType? dtype) -> ScalarType
  blank:
    signature: (int[] size, ScalarType? dtype) -> Tensor
  evens:
    signature: (Tensor self) -> Tensor
    shape_only: false
