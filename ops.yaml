# The registry: every operator, and the dtypes that it takes on each backend.
#
# `cpu` and `cuda` list dtypes and groups (all, ints, floats, complex). A flag such as
# `cpu_bfloat16: false` adds or removes one dtype, and wins over the list. Edit, then rebuild.
# docs/registry.md has the rest.

# Views and resizing

- func: view(Tensor(a) self, SymInt[] size) -> Tensor(a)
  doc: >-
    The same elements in another shape, on the same storage. One size may be -1. It fails where
    the strides would need a copy.
  kernel: view/view
  cpu: [all]
  cuda: [all]

- func: view.dtype(Tensor(a) self, ScalarType dtype) -> Tensor(a)
  doc: The same bytes read as another dtype. A change of element size rescales the last dimension.
  kernel: view/view_dtype
  cpu: [all]
  cuda: [all]

- func: permute(Tensor(a) self, int[] dims) -> Tensor(a)
  doc: A view with the dimensions in another order.
  kernel: view/permute
  cpu: [all]
  cuda: [all]

- func: resize_(Tensor(a!) self, SymInt[] size, *, MemoryFormat? memory_format=None) -> Tensor(a!)
  doc: >-
    Gives self a new shape, contiguous over its storage from the same offset; the shape that it has
    changes nothing. The storage grows if it must, and its new bytes are zero.
  kernel: view/resize
  cpu: [all]
  cuda: [all]

- func: resize_as_(Tensor(a!) self, Tensor the_template, *, MemoryFormat? memory_format=None) -> Tensor(a!)
  doc: Resizes self to the shape of another tensor.
  kernel: view/resize_as
  cpu: [all]
  cuda: [all]

# Copies

- func: reshape(Tensor(a) self, SymInt[] shape) -> Tensor(a)
  doc: The same elements in another shape, as a view where the strides allow, and else as a copy.
  kernel: copy/reshape
  cpu: [all]
  cuda: [all]

- func: clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor
  doc: A copy on fresh storage, by default with its dimensions in the same order in memory.
  kernel: copy/clone
  cpu: [all]
  cuda: [all]

- func: copy_(Tensor(a!) self, Tensor src) -> Tensor(a!)
  doc: Copies src into self, broadcasting it and casting it, from any device.
  kernel: copy/copy_into
  cpu: [all]
  cuda: [all]

- func: _to_copy(Tensor self, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: >-
    A copy in another dtype, on another device, or both. A cast rounds to nearest even, once; a
    float truncates to an integer and saturates, with NaN giving 0.
  kernel: copy/to_copy
  cpu: [all]
  cuda: [all]

# Padding

- func: pad(Tensor self, SymInt[] pad, str mode="constant", Scalar? value=None) -> Tensor
  doc: >-
    Pads the trailing dimensions by pairs of widths, the last dimension's first; a negative width
    crops. The mode is "constant", "reflect", "replicate" or "circular".
  kernel: pad/pad
  cpu: [all]
  cuda: [all]

- func: constant_pad_nd(Tensor self, SymInt[] pad, Scalar value=0) -> Tensor
  doc: Pads the trailing dimensions with a value, by pairs of widths, the last dimension's first.
  kernel: pad/constant_pad
  cpu: [all]
  cuda: [all]

# Order statistics. The order is a stable ascending sort's, with NaN last and -0.0 equal to +0.0.

- func: kthvalue(Tensor self, SymInt k, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The k-th smallest element along a dimension, counted from 1, and its index.
  kernel: select/kthvalue
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: median(Tensor self) -> Tensor
  doc: The lower middle of all the elements, or the first NaN if there is one.
  kernel: select/median
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: median.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The lower middle element along a dimension, or the first NaN if there is one, and its index.
  kernel: select/median_dim
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: nanmedian(Tensor self) -> Tensor
  doc: The lower middle of all the elements that are not NaN.
  kernel: select/nanmedian
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: nanmedian.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The lower middle of the elements that are not NaN along a dimension, and its index.
  kernel: select/nanmedian_dim
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: masked_median(Tensor self, int dim=-1, *, bool keepdim=False, Tensor? mask=None, Scalar? fill=None) -> Tensor
  doc: >-
    The lower middle, along a dimension, of the elements that are not NaN and that the bool mask
    keeps. A slice with nothing left gives fill; without one, NaN for floats and else an error.
  kernel: select/masked_median
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: quantile(Tensor self, Tensor q, int? dim=None, bool keepdim=False, *, str interpolation='linear') -> Tensor
  doc: >-
    The quantiles at each q, along a dimension or of all the elements; NaN if there is one. The
    interpolation is 'linear', 'lower', 'higher', 'midpoint' or 'nearest'. Integers give float64.
  kernel: quantile/quantile
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: quantile.scalar(Tensor self, float q, int? dim=None, bool keepdim=False, *, str interpolation='linear') -> Tensor
  doc: The quantile at one q, along a dimension or of all the elements; NaN if there is one.
  kernel: quantile/quantile_scalar
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: nanquantile(Tensor self, Tensor q, int? dim=None, bool keepdim=False, *, str interpolation='linear') -> Tensor
  doc: The quantiles at each q of the elements that are not NaN.
  kernel: quantile/nanquantile
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: nanquantile.scalar(Tensor self, float q, int? dim=None, bool keepdim=False, *, str interpolation='linear') -> Tensor
  doc: The quantile at one q of the elements that are not NaN.
  kernel: quantile/nanquantile_scalar
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: sort(Tensor self, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
  doc: >-
    The elements in order along a dimension, and their indices. It is always stable: descending
    puts NaN first, and keeps equal elements in input order.
  kernel: sort/sort
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: sort.stable(Tensor self, *, bool? stable, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)
  doc: The same as sort, which is stable whatever `stable` says.
  kernel: sort/sort_stable
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: argsort(Tensor self, int dim=-1, bool descending=False) -> Tensor
  doc: The indices of a stable sort along a dimension.
  kernel: sort/argsort
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: topk(Tensor self, SymInt k, int dim=-1, bool largest=True, bool sorted=True) -> (Tensor values, Tensor indices)
  doc: >-
    The first k elements of a stable sort along a dimension, and their indices, so a larger k only
    extends the answer. They are in order whatever `sorted` says.
  kernel: sort/topk
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: mode(Tensor self, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: The smallest of the commonest values along a dimension, at its last index. NaNs are one value.
  kernel: sort/mode
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: searchsorted.Tensor(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor
  doc: >-
    Where each element of self would go in the last dimension of sorted_sequence: before its equals,
    or after them if right is true or side is "right". The sorter holds indices that sort the sequence.
  kernel: search/searchsorted
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]
