# These touch no element, so each is its shape rule alone, on every backend.
shape_only: true
uses: [common]
sources:
  shared: [views.c, resize.c]
kernels:
  view:
    signature: (Tensor(a) self, int[] size) -> Tensor(a)
  view_dtype:
    signature: (Tensor(a) self, ScalarType dtype) -> Tensor(a)
  permute:
    signature: (Tensor(a) self, int[] dims) -> Tensor(a)
  resize:
    signature: (Tensor(a!) self, int[] size, MemoryFormat? memory_format) -> Tensor(a!)
  resize_as:
    signature: (Tensor(a!) self, Tensor the_template, MemoryFormat? memory_format) -> Tensor(a!)
