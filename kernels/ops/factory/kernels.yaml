uses: [lib/copy, lib/views]
sources:
  shared: [shapes.c, progression.c]
  cpu: [kernels.c, cpu/factory.c]
  cuda: [kernels.c, cuda/factory.cu]
kernels:
  empty:
    signature: (int[] size, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    shape_only: true
  empty_strided:
    signature: (int[] size, int[] stride, ScalarType? dtype, Device? device) -> Tensor
    shape_only: true
  empty_like:
    signature: (Tensor self, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    shape_only: true
    pointwise: true
    crosses_devices: true
  full:
    signature: (int[] size, Scalar fill_value, ScalarType? dtype, Device? device) -> Tensor
    promotes: [fill_value]
  full_like:
    signature: (Tensor self, Scalar fill_value, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    pointwise: true
    crosses_devices: true
  scalar_tensor:
    signature: (Scalar s, ScalarType? dtype, Device? device) -> Tensor
  filled:
    signature: (Tensor self, Scalar value) -> Tensor
    pointwise: true
  fill_in_place:
    signature: (Tensor(a!) self, Scalar value) -> Tensor(a!)
  zero_each:
    signature: (Tensor(a!)[] self) -> ()
    crosses_devices: true
  arange:
    signature: (Scalar end, ScalarType? dtype, Device? device) -> Tensor
    promotes: [end]
    kinds: [unsigned, signed, float, complex]
  arange_start:
    signature: (Scalar start, Scalar end, ScalarType? dtype, Device? device) -> Tensor
    promotes: [start, end]
    kinds: [unsigned, signed, float, complex]
  arange_step:
    signature: (Scalar start, Scalar end, Scalar step, ScalarType? dtype, Device? device) -> Tensor
    promotes: [start, end, step]
    kinds: [unsigned, signed, float, complex]
