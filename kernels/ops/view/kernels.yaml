# These touch no element, so each is its shape rule alone, on every backend.
shape_only: true
uses: [lib/views]
sources:
  shared: [shapes.c, dimensions.c, parts.c, resize.c]
kernels:
  view:
    signature: (Tensor(a) self, int[] size) -> Tensor(a)
  view_dtype:
    signature: (Tensor(a) self, ScalarType dtype) -> Tensor(a)
  permute:
    signature: (Tensor(a) self, int[] dims) -> Tensor(a)
  alias:
    signature: (Tensor(a) self) -> Tensor(a)
  expand:
    signature: (Tensor(a) self, int[] size, bool implicit) -> Tensor(a)
  squeeze:
    signature: (Tensor(a) self) -> Tensor(a)
  squeeze_dim:
    signature: (Tensor(a) self, int dim) -> Tensor(a)
  squeeze_dims:
    signature: (Tensor(a) self, int[] dim) -> Tensor(a)
  unsqueeze:
    signature: (Tensor(a) self, int dim) -> Tensor(a)
  swap_dims:
    signature: (Tensor(a) self, int dim0, int dim1) -> Tensor(a)
  matrix_transpose:
    signature: (Tensor(a) self) -> Tensor(a)
  as_strided:
    signature: (Tensor(a) self, int[] size, int[] stride, int? storage_offset) -> Tensor(a)
  diagonal:
    signature: (Tensor(a) self, int offset, int dim1, int dim2) -> Tensor(a)
  unfold:
    signature: (Tensor(a) self, int dimension, int size, int step) -> Tensor(a)
  select_int:
    signature: (Tensor(a) self, int dim, int index) -> Tensor(a)
  slice_view:
    signature: (Tensor(a) self, int dim, int? start, int? end, int step) -> Tensor(a)
  split_with_sizes:
    signature: (Tensor(a -> *) self, int[] split_sizes, int dim) -> Tensor(a)[]
  resize:
    signature: (Tensor(a!) self, int[] size, MemoryFormat? memory_format) -> Tensor(a!)
  resize_as:
    signature: (Tensor(a!) self, Tensor the_template, MemoryFormat? memory_format) -> Tensor(a!)
