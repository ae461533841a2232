# yaml-language-server: $schema=ops.schema.json
#
# The registry: every operator, and the dtypes that it takes on each backend.
#
# `cpu` and `cuda` list dtypes and groups (all, ints, floats, complex). A flag such as
# `cpu_bfloat16: false` adds or removes one dtype, and wins over the list. `inplace` adds a
# pointwise operator's in-place form, such as relu_. Edit, then rebuild. docs/registry.md has the
# rest.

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

- func: numpy_median(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: >-
    NumPy's median, over some dimensions or all: the mean of the two middle elements, or NaN if
    there is one. Integers give float64. The dtype may be float64 or self's own.
  kernel: quantile/numpy_median
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: numpy_nanmedian(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> (Tensor values, Tensor counts)
  doc: NumPy's median of the elements that are not NaN, and how many of them each slice has.
  kernel: quantile/numpy_nanmedian
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: numpy_quantile(Tensor self, Tensor q, int[1]? dim=None, bool keepdim=False, *, str method='linear', ScalarType? dtype=None) -> Tensor
  doc: >-
    NumPy's quantiles at each q, by any of its 13 methods, over some dimensions or all; NaN if there
    is one. Integers give float64 if the method interpolates. The dtype may be float64 or self's own.
  kernel: quantile/numpy_quantile
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: numpy_nanquantile(Tensor self, Tensor q, int[1]? dim=None, bool keepdim=False, *, str method='linear', ScalarType? dtype=None) -> (Tensor values, Tensor counts)
  doc: NumPy's quantiles of the elements that are not NaN, and how many of them each slice has.
  kernel: quantile/numpy_nanquantile
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: numpy_quantile_position(Tensor q, int count, *, str method='linear') -> Tensor
  doc: >-
    Where each quantile lies among count sorted elements, as float64. The whole part is the rank of
    its lower neighbour, from 0, and the fraction is the weight of the next.
  kernel: quantile/numpy_quantile_position
  cpu: [floats]
  cuda: [floats]

- func: rolling_median(Tensor self, int window, int dim=-1, *, int? min_count=None) -> Tensor
  doc: >-
    The median of the window that ends at each element, without its NaNs: the mean of two middles.
    Fewer than min_count values, by default the window, give NaN. Integers give float64.
  kernel: rolling/rolling_median
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: rolling_quantile(Tensor self, int window, float q, int dim=-1, *, int? min_count=None, str interpolation='linear') -> Tensor
  doc: >-
    The nanquantile of the window that ends at each element. Fewer than min_count values, by default
    the window, give NaN.
  kernel: rolling/rolling_quantile
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: group_median(Tensor self, Tensor labels, *, int? num_groups=None) -> Tensor
  doc: >-
    For each label from 0 to the greatest, or below num_groups, the median of its elements that are
    not NaN: the mean of two middles, or NaN if there are none. Integers give float64.
  kernel: group/group_median
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: group_quantile(Tensor self, Tensor labels, Tensor q, *, int? num_groups=None, str interpolation='linear') -> Tensor
  doc: >-
    For each q, and each label from 0 to the greatest or below num_groups, the nanquantile of the
    elements with that label.
  kernel: group/group_quantile
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: group_quantile.scalar(Tensor self, Tensor labels, float q, *, int? num_groups=None, str interpolation='linear') -> Tensor
  doc: For each label, the nanquantile at one q of the elements with that label.
  kernel: group/group_quantile_scalar
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: median_abs_deviation(Tensor self, int[1]? dim=None, bool keepdim=False, *, Tensor? mask=None) -> Tensor
  doc: >-
    The median distance from the median, over some dimensions or all, of the elements that the bool
    mask keeps. A median is the mean of the two middles. It is NaN if there is a NaN, or no element.
    Integers give float64.
  kernel: robust/median_abs_deviation
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: nanmedian_abs_deviation(Tensor self, int[1]? dim=None, bool keepdim=False, *, Tensor? mask=None) -> (Tensor values, Tensor counts)
  doc: >-
    The median absolute deviation of the elements that are not NaN and that the bool mask keeps, and
    how many of them each slice has.
  kernel: robust/nanmedian_abs_deviation
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: sigma_clipped_stats(Tensor self, int[1]? dim=None, bool keepdim=False, *, Tensor? mask=None, float sigma_lower=3.0, float sigma_upper=3.0, int? maxiters=5, str center='median', str spread='std', bool readmit=False, float correction=0.0, ScalarType? dtype=None) -> (Tensor mean, Tensor median, Tensor std, Tensor counts, Tensor clipped)
  doc: >-
    Statistics of the finite elements that the bool mask keeps, less their outliers, and how many
    were kept and clipped. Each round clips what lies over sigma spreads ('std' or 'mad_std') from
    the center ('median' or 'mean'). With readmit, only the last round's bounds count. Integers give
    float64, unless dtype names another float.
  kernel: robust/sigma_clipped_stats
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

- func: sort_values(Tensor self, int dim=-1, bool descending=False) -> Tensor
  doc: The values of sort, without the work of finding their indices.
  kernel: sort/sort_values
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: argsort(Tensor self, int dim=-1, bool descending=False) -> Tensor
  doc: The indices of a stable sort along a dimension.
  kernel: sort/argsort
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: argsort.stable(Tensor self, *, bool stable, int dim=-1, bool descending=False) -> Tensor
  doc: The same as argsort, which is stable whatever `stable` says.
  kernel: sort/argsort_stable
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

- func: partition(Tensor self, int[1] kth, int dim=-1) -> Tensor
  doc: >-
    A copy in which each index of kth along a dimension, counted from 0, holds the element that a
    stable sort puts there. The elements that it puts between two of those lie between them, in
    input order.
  kernel: partition/partition
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: argpartition(Tensor self, int[1] kth, int dim=-1) -> Tensor
  doc: The indices of the elements of partition.
  kernel: partition/argpartition
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: topk_unsorted(Tensor self, SymInt k, int dim=-1, bool largest=True) -> (Tensor values, Tensor indices)
  doc: The elements of topk and their indices, in input order, which is quicker for a large k.
  kernel: partition/topk_unsorted
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

# Counting. A NaN equals nothing and is in no bin; -0.0 equals +0.0.

- func: _unique(Tensor self, bool sorted=True, bool return_inverse=False) -> (Tensor, Tensor)
  doc: >-
    The distinct elements, ascending whatever `sorted` says, and the index of each element among
    them, which is empty unless it is asked for.
  kernel: unique/unique
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: _unique2(Tensor self, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)
  doc: >-
    The results of _unique, and how often each value occurs, which is empty unless it is asked for.
  kernel: unique/unique_with_counts
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: unique_dim(Tensor self, int dim, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)
  doc: >-
    The distinct slices at the indices of a dimension, in lexicographic order, the index of each
    slice among them, and their counts. All three are given, whatever the flags say.
  kernel: unique/unique_dim
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: unique_consecutive(Tensor self, bool return_inverse=False, bool return_counts=False, int? dim=None) -> (Tensor, Tensor, Tensor)
  doc: >-
    The first of each run of equal elements, or of equal slices at the indices of a dimension, the
    run of each, and the lengths of the runs.
  kernel: unique/unique_consecutive
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: unique_dim_consecutive(Tensor self, int dim, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)
  doc: >-
    As unique_consecutive along a dimension. All three results are given, whatever the flags say.
  kernel: unique/unique_dim_consecutive
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: numpy_unique(Tensor self, bool return_index=False, bool return_inverse=False, bool return_counts=False, int? dim=None, *, bool equal_nan=True) -> (Tensor values, Tensor indices, Tensor inverse_indices, Tensor counts)
  doc: >-
    The distinct elements or slices in ascending order, where each first occurs, the index of each
    among them, and their counts. A result that is not asked for is empty. With equal_nan, all NaNs
    are one value.
  kernel: unique/numpy_unique
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: bincount(Tensor self, Tensor? weights=None, SymInt minlength=0) -> Tensor
  doc: >-
    How often each number from 0 to the greatest occurs, or the sum of its weights, in at least
    minlength bins. A negative number is an error.
  kernel: histogram/bincount
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: histc(Tensor self, int bins=100, Scalar min=0, Scalar max=0) -> Tensor
  doc: >-
    The counts, in self's dtype, of bins of one width from min to max. If those are equal, the bins
    span the elements.
  kernel: histogram/histc
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: histogram.bin_ct(Tensor self, int bins=100, *, float[]? range=None, Tensor? weight=None, bool density=False) -> (Tensor hist, Tensor bin_edges)
  doc: >-
    The counts, weights or densities of bins of one width over the range, or else over the elements,
    and their edges. Integers give float64.
  kernel: histogram/histogram_bin_ct
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: histogram.bins_tensor(Tensor self, Tensor bins, *, Tensor? weight=None, bool density=False) -> (Tensor hist, Tensor bin_edges)
  doc: >-
    The same between ascending edges. A bin holds its lower edge, and the last one its upper edge
    too.
  kernel: histogram/histogram_bins_tensor
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: numpy_histogram(Tensor self, Tensor bins, *, Tensor? weight=None) -> Tensor
  doc: >-
    The counts between ascending edges as int64, or the sums of the weights as float64, so that no
    count is rounded.
  kernel: histogram/numpy_histogram
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

# Views and resizing

- func: view(Tensor(a) self, SymInt[] size) -> Tensor(a)
  doc: >-
    The same elements in another shape, on the same storage. One size may be -1. It fails where
    the strides would need a copy.
  kernel: view/view
  cpu: [all]
  cuda: [all]

- func: _unsafe_view(Tensor self, SymInt[] size) -> Tensor
  doc: The same as view, which PyTorch calls on results that nothing else holds. Its _out form copies.
  composite: view(self, size)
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

- func: alias(Tensor(a) self) -> Tensor(a)
  doc: A view of all of self, as it is.
  kernel: view/alias
  cpu: [all]
  cuda: [all]

- func: detach(Tensor(a) self) -> Tensor(a)
  doc: The same as alias, since Opweave records no gradients.
  composite: alias(self)
  cpu: [all]
  cuda: [all]

- func: as_strided(Tensor(a) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor(a)
  doc: >-
    Any view of self's storage that stays inside it. The offset counts elements from the storage's
    start, and is self's by default.
  kernel: view/as_strided
  cpu: [all]
  cuda: [all]

- func: diagonal(Tensor(a) self, int offset=0, int dim1=0, int dim2=1) -> Tensor(a)
  doc: >-
    A view of the elements whose index along dim2 is that along dim1 plus offset, as a last
    dimension in place of those two.
  kernel: view/diagonal
  cpu: [all]
  cuda: [all]

- func: unfold(Tensor(a) self, int dimension, int size, int step) -> Tensor(a)
  doc: >-
    A view of the windows of `size` elements that start every `step` along a dimension. The elements
    of a window are a new last dimension.
  kernel: view/unfold
  cpu: [all]
  cuda: [all]

- func: expand(Tensor(a) self, SymInt[] size, *, bool implicit=False) -> Tensor(a)
  doc: A view that is broadcast to a shape, in which -1 keeps a size. `implicit` has no effect.
  kernel: view/expand
  cpu: [all]
  cuda: [all]

- func: select.int(Tensor(a) self, int dim, SymInt index) -> Tensor(a)
  doc: >-
    A view of one index along a dimension, without that dimension. A negative one counts from the
    end.
  kernel: view/select_int
  cpu: [all]
  cuda: [all]

- func: slice.Tensor(Tensor(a) self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor(a)
  doc: >-
    A view of every step-th index along a dimension, from start and before end. Negative bounds
    count from the end, and all are clamped. The step is positive.
  kernel: view/slice_view
  cpu: [all]
  cuda: [all]

- func: split_with_sizes(Tensor(a -> *) self, SymInt[] split_sizes, int dim=0) -> Tensor(a)[]
  doc: Views of consecutive parts of a dimension, whose lengths add up to its own.
  kernel: view/split_with_sizes
  cpu: [all]
  cuda: [all]

- func: squeeze(Tensor(a) self) -> Tensor(a)
  doc: A view without the dimensions of size 1.
  kernel: view/squeeze
  cpu: [all]
  cuda: [all]

- func: squeeze.dim(Tensor(a) self, int dim) -> Tensor(a)
  doc: A view without a dimension, if its size is 1.
  kernel: view/squeeze_dim
  cpu: [all]
  cuda: [all]

- func: squeeze.dims(Tensor(a) self, int[] dim) -> Tensor(a)
  doc: A view without those of the listed dimensions whose size is 1.
  kernel: view/squeeze_dims
  cpu: [all]
  cuda: [all]

- func: unsqueeze(Tensor(a) self, int dim) -> Tensor(a)
  doc: A view with a new dimension of size 1.
  kernel: view/unsqueeze
  cpu: [all]
  cuda: [all]

- func: transpose.int(Tensor(a) self, int dim0, int dim1) -> Tensor(a)
  doc: A view with two dimensions swapped.
  kernel: view/swap_dims
  cpu: [all]
  cuda: [all]

- func: t(Tensor(a) self) -> Tensor(a)
  doc: A view of a matrix's transpose. With fewer than two dimensions, nothing moves.
  kernel: view/matrix_transpose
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

- func: reflection_pad1d(Tensor self, SymInt[2] padding) -> Tensor
  doc: Pads the last dimension as pad does in mode "reflect".
  kernel: pad/reflection_pad1d
  cpu: [all]
  cuda: [all]

- func: reflection_pad2d(Tensor self, SymInt[4] padding) -> Tensor
  doc: Pads the last two dimensions as pad does in mode "reflect".
  kernel: pad/reflection_pad2d
  cpu: [all]
  cuda: [all]

- func: reflection_pad3d(Tensor self, SymInt[6] padding) -> Tensor
  doc: Pads the last three dimensions as pad does in mode "reflect".
  kernel: pad/reflection_pad3d
  cpu: [all]
  cuda: [all]

- func: replication_pad1d(Tensor self, SymInt[2] padding) -> Tensor
  doc: Pads the last dimension as pad does in mode "replicate".
  kernel: pad/replication_pad1d
  cpu: [all]
  cuda: [all]

- func: replication_pad2d(Tensor self, SymInt[4] padding) -> Tensor
  doc: Pads the last two dimensions as pad does in mode "replicate".
  kernel: pad/replication_pad2d
  cpu: [all]
  cuda: [all]

- func: replication_pad3d(Tensor self, SymInt[6] padding) -> Tensor
  doc: Pads the last three dimensions as pad does in mode "replicate".
  kernel: pad/replication_pad3d
  cpu: [all]
  cuda: [all]

# Pools

- func: avg_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, bool ceil_mode=False, bool count_include_pad=True) -> Tensor
  doc: The mean of each window that slides over the last dimension.
  kernel: pool/avg_pool1d
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: avg_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  doc: The mean of each window that slides over the last two dimensions.
  kernel: pool/avg_pool2d
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: avg_pool2d_backward(Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
  doc: The gradient of the input of `avg_pool2d`.
  kernel: pool/avg_pool2d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: avg_pool3d(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None) -> Tensor
  doc: The mean of each window that slides over the last three dimensions.
  kernel: pool/avg_pool3d
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: avg_pool3d_backward(Tensor grad_output, Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
  doc: The gradient of the input of `avg_pool3d`.
  kernel: pool/avg_pool3d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: adaptive_avg_pool1d(Tensor self, int[1] output_size) -> Tensor
  doc: The means of `output_size` windows that together cover the last dimension.
  kernel: pool/adaptive_avg_pool1d
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: _adaptive_avg_pool2d(Tensor self, SymInt[2] output_size) -> Tensor
  doc: The means of `output_size` windows that together cover the last two dimensions.
  kernel: pool/adaptive_avg_pool2d
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: _adaptive_avg_pool2d_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of the input of `_adaptive_avg_pool2d`.
  kernel: pool/adaptive_avg_pool2d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: _adaptive_avg_pool3d(Tensor self, SymInt[3] output_size) -> Tensor
  doc: The means of `output_size` windows that together cover the last three dimensions.
  kernel: pool/adaptive_avg_pool3d
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: _adaptive_avg_pool3d_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of the input of `_adaptive_avg_pool3d`.
  kernel: pool/adaptive_avg_pool3d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: max_pool2d_with_indices(Tensor self, int[2] kernel_size, int[2] stride=[], int[2] padding=0, int[2] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: >-
    The maximum of each window that slides over the last two dimensions, and its flat index in them.
  kernel: pool/max_pool2d
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: max_pool2d_with_indices_backward(Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, int[2] dilation, bool ceil_mode, Tensor indices) -> Tensor
  doc: The gradient of the input of `max_pool2d_with_indices`.
  kernel: pool/max_pool2d_backward
  cpu: [floats]
  cuda: [floats]

- func: max_pool3d_with_indices(Tensor self, int[3] kernel_size, int[3] stride=[], int[3] padding=0, int[3] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)
  doc: >-
    The maximum of each window that slides over the last three dimensions, and its flat index in
    them.
  kernel: pool/max_pool3d
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: max_pool3d_with_indices_backward(Tensor grad_output, Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, int[3] dilation, bool ceil_mode, Tensor indices) -> Tensor
  doc: The gradient of the input of `max_pool3d_with_indices`.
  kernel: pool/max_pool3d_backward
  cpu: [floats]
  cuda: [floats]

- func: adaptive_max_pool2d(Tensor self, int[2] output_size) -> (Tensor, Tensor)
  doc: >-
    The maxima of `output_size` windows that together cover the last two dimensions, and their flat
    indices in them.
  kernel: pool/adaptive_max_pool2d
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: adaptive_max_pool2d_backward(Tensor grad_output, Tensor self, Tensor indices) -> Tensor
  doc: The gradient of the input of `adaptive_max_pool2d`.
  kernel: pool/adaptive_max_pool2d_backward
  cpu: [floats]
  cuda: [floats]

- func: adaptive_max_pool3d(Tensor self, int[3] output_size) -> (Tensor, Tensor)
  doc: >-
    The maxima of `output_size` windows that together cover the last three dimensions, and their
    flat indices in them.
  kernel: pool/adaptive_max_pool3d
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: adaptive_max_pool3d_backward(Tensor grad_output, Tensor self, Tensor indices) -> Tensor
  doc: The gradient of the input of `adaptive_max_pool3d`.
  kernel: pool/adaptive_max_pool3d_backward
  cpu: [floats]
  cuda: [floats]

# Resampling

- func: upsample_nearest1d(Tensor self, SymInt[1] output_size, float? scales=None) -> Tensor
  doc: Resizes the last dimension. Each output copies the input in which it starts.
  kernel: upsample/upsample_nearest1d
  cpu: [all]
  cuda: [all]

- func: upsample_nearest1d_backward(Tensor grad_output, SymInt[1] output_size, SymInt[3] input_size, float? scales=None) -> Tensor
  doc: The gradient of the input of `upsample_nearest1d`.
  kernel: upsample/upsample_nearest1d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: upsample_nearest2d(Tensor self, SymInt[2] output_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes the last two dimensions. Each output copies the input in which it starts.
  kernel: upsample/upsample_nearest2d
  cpu: [all]
  cuda: [all]

- func: upsample_nearest2d.vec(Tensor input, SymInt[]? output_size, float[]? scale_factors) -> Tensor
  doc: As `upsample_nearest2d`, from either the sizes or the factors.
  kernel: upsample/upsample_nearest2d_vec
  cpu: [all]
  cuda: [all]

- func: upsample_nearest2d_backward(Tensor grad_output, SymInt[2] output_size, SymInt[4] input_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of the input of `upsample_nearest2d`.
  kernel: upsample/upsample_nearest2d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: upsample_nearest3d(Tensor self, SymInt[3] output_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes the last three dimensions. Each output copies the input in which it starts.
  kernel: upsample/upsample_nearest3d
  cpu: [all]
  cuda: [all]

- func: upsample_nearest3d_backward(Tensor grad_output, SymInt[3] output_size, SymInt[5] input_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of the input of `upsample_nearest3d`.
  kernel: upsample/upsample_nearest3d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: _upsample_nearest_exact1d(Tensor self, SymInt[1] output_size, float? scales=None) -> Tensor
  doc: Resizes the last dimension. Each output copies the input that holds its centre.
  kernel: upsample/upsample_nearest_exact1d
  cpu: [all]
  cuda: [all]

- func: _upsample_nearest_exact1d_backward(Tensor grad_output, SymInt[1] output_size, SymInt[3] input_size, float? scales=None) -> Tensor
  doc: The gradient of the input of `_upsample_nearest_exact1d`.
  kernel: upsample/upsample_nearest_exact1d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: _upsample_nearest_exact2d(Tensor self, SymInt[2] output_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes the last two dimensions. Each output copies the input that holds its centre.
  kernel: upsample/upsample_nearest_exact2d
  cpu: [all]
  cuda: [all]

- func: _upsample_nearest_exact2d_backward(Tensor grad_output, SymInt[2] output_size, SymInt[4] input_size, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of the input of `_upsample_nearest_exact2d`.
  kernel: upsample/upsample_nearest_exact2d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: _upsample_nearest_exact3d(Tensor self, SymInt[3] output_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes the last three dimensions. Each output copies the input that holds its centre.
  kernel: upsample/upsample_nearest_exact3d
  cpu: [all]
  cuda: [all]

- func: _upsample_nearest_exact3d_backward(Tensor grad_output, SymInt[3] output_size, SymInt[5] input_size, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of the input of `_upsample_nearest_exact3d`.
  kernel: upsample/upsample_nearest_exact3d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: upsample_linear1d(Tensor self, SymInt[1] output_size, bool align_corners, float? scales=None) -> Tensor
  doc: Resizes the last dimension by linear interpolation.
  kernel: upsample/upsample_linear1d
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: upsample_linear1d_backward(Tensor grad_output, SymInt[1] output_size, SymInt[3] input_size, bool align_corners, float? scales=None) -> Tensor
  doc: The gradient of the input of `upsample_linear1d`.
  kernel: upsample/upsample_linear1d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: upsample_bilinear2d(Tensor self, SymInt[2] output_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes the last two dimensions by linear interpolation.
  kernel: upsample/upsample_bilinear2d
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: upsample_bilinear2d.vec(Tensor input, SymInt[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
  doc: As `upsample_bilinear2d`, from either the sizes or the factors.
  kernel: upsample/upsample_bilinear2d_vec
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: upsample_bilinear2d_backward(Tensor grad_output, SymInt[2] output_size, SymInt[4] input_size, bool align_corners, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of the input of `upsample_bilinear2d`.
  kernel: upsample/upsample_bilinear2d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: upsample_trilinear3d(Tensor self, SymInt[3] output_size, bool align_corners, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: Resizes the last three dimensions by linear interpolation.
  kernel: upsample/upsample_trilinear3d
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: upsample_trilinear3d_backward(Tensor grad_output, SymInt[3] output_size, SymInt[5] input_size, bool align_corners, float? scales_d=None, float? scales_h=None, float? scales_w=None) -> Tensor
  doc: The gradient of the input of `upsample_trilinear3d`.
  kernel: upsample/upsample_trilinear3d_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: grid_sampler_2d(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor
  doc: >-
    Samples images at the (x, y) points of `grid`, which go from -1 to 1 across them.
    `interpolation_mode` is 0 for bilinear, 1 for nearest and 2 for bicubic; `padding_mode` is 0 for
    zeros, 1 for the border and 2 for reflection.
  kernel: grid/grid_sampler_2d
  cpu: [floats]
  cuda: [floats]

# Distances

- func: _cdist_forward(Tensor x1, Tensor x2, float p, int? compute_mode) -> Tensor
  doc: The distance in the p-norm from each row of `x1` to each row of `x2`.
  kernel: distance/cdist
  cpu: [floats]
  cuda: [floats]

- func: _pdist_forward(Tensor self, float p=2) -> Tensor
  doc: The distance in the p-norm from each row to each later row, as one list.
  kernel: distance/pdist
  cpu: [floats]
  cuda: [floats]

# Factories. The dtype is the result's.

- func: empty.memory_format(SymInt[] size, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: A tensor whose elements are not set; float32 by default.
  kernel: factory/empty
  cpu: [all]
  cuda: [all]

- func: empty_strided(SymInt[] size, SymInt[] stride, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor with those strides, whose elements are not set; float32 by default.
  kernel: factory/empty_strided
  cpu: [all]
  cuda: [all]

- func: empty_like(Tensor self, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: >-
    A tensor of self's shape, whose elements are not set. By default it has self's dtype, device and
    order in memory.
  kernel: factory/empty_like
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: full(SymInt[] size, Scalar fill_value, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: >-
    A tensor filled with a value. By default the dtype is the value's: bool, int64 (uint64 beyond
    it), float32 or complex64.
  kernel: factory/full
  cpu: [all]
  cuda: [all]

- func: full_like(Tensor self, Scalar fill_value, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: >-
    A tensor of self's shape, filled with a value. By default it has self's dtype, device and order
    in memory.
  kernel: factory/full_like
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: zeros(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor of zeros; float32 by default.
  composite: full(size, 0.0, dtype=dtype, device=device)
  cpu: [all]
  cuda: [all]

- func: zeros_like(Tensor self, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: A tensor of zeros in self's shape. By default it has self's dtype, device and order in memory.
  composite: full_like(self, 0, dtype=dtype, device=device, memory_format=memory_format)
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: ones(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A tensor of ones; float32 by default.
  composite: full(size, 1.0, dtype=dtype, device=device)
  cpu: [all]
  cuda: [all]

- func: ones_like(Tensor self, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: A tensor of ones in self's shape. By default it has self's dtype, device and order in memory.
  composite: full_like(self, 1, dtype=dtype, device=device, memory_format=memory_format)
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: scalar_tensor(Scalar s, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: A 0-d tensor that holds a value; float32 by default, whatever the value.
  kernel: factory/scalar_tensor
  cpu: [all]
  cuda: [all]

- func: fill.Scalar(Tensor self, Scalar value) -> Tensor
  doc: A tensor like self, filled with a value.
  kernel: factory/filled
  cpu: [all]
  cuda: [all]

- func: fill_.Scalar(Tensor(a!) self, Scalar value) -> Tensor(a!)
  doc: Sets every element of self to a value.
  kernel: factory/fill_in_place
  cpu: [all]
  cuda: [all]

- func: zero_(Tensor(a!) self) -> Tensor(a!)
  doc: Sets every element of self to zero.
  composite: fill_(self, 0)
  cpu: [all]
  cuda: [all]

- func: _foreach_zero_(Tensor(a!)[] self) -> ()
  doc: Sets every element of each tensor to zero, once all have been checked.
  kernel: factory/zero_each
  cpu: [all]
  cuda: [all]

- func: arange(Scalar end, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: 0, 1, 2 and so on, below end. By default int64, or float32 if end is a float.
  kernel: factory/arange
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: arange.start(Scalar start, Scalar end, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: start, start + 1 and so on, below end. By default int64, or float32 if either is a float.
  kernel: factory/arange_start
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: arange.start_step(Scalar start, Scalar end, Scalar step=1, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: >-
    start, start + step and so on, stopping short of end. By default int64, or float32 if any of the
    three is a float. Integers are exact, and every element must fit the dtype.
  kernel: factory/arange_step
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

# Random numbers. With no generator, or None, they come from the default one.

- func: rand(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Uniform numbers from 0 up to 1, which is left out in every dtype; float32 by default.
  kernel: random/rand
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: rand.generator(SymInt[] size, *, Generator? generator, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `rand`, from a generator.
  kernel: random/rand_generator
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: rand_like(Tensor self, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `rand`, in self's shape. By default it has self's dtype, device and order in memory.
  kernel: random/rand_like
  dispatch: dtype
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: rand_like.generator(Tensor self, *, Generator? generator, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `rand_like`, from a generator.
  kernel: random/rand_like_generator
  dispatch: dtype
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: uniform_(Tensor(a!) self, float from=0, float to=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills self with uniform numbers from `from` up to `to`, which is left out.
  kernel: random/uniform_in_place
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: randn(SymInt[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: Normal numbers of mean 0 and variance 1; float32 by default.
  kernel: random/randn
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: randn.generator(SymInt[] size, *, Generator? generator, ScalarType? dtype=None, Device? device=None) -> Tensor
  doc: As `randn`, from a generator.
  kernel: random/randn_generator
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: randn_like(Tensor self, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `randn`, in self's shape. By default it has self's dtype, device and order in memory.
  kernel: random/randn_like
  dispatch: dtype
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: randn_like.generator(Tensor self, *, Generator? generator, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `randn_like`, from a generator.
  kernel: random/randn_like_generator
  dispatch: dtype
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: normal_(Tensor(a!) self, float mean=0, float std=1, *, Generator? generator=None) -> Tensor(a!)
  doc: >-
    Fills self with normal numbers. Each part of a complex one has that mean, and half the variance.
  kernel: random/normal_in_place
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: exponential_(Tensor(a!) self, float lambd=1, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills self with exponential numbers of mean 1 / lambd.
  kernel: random/exponential_in_place
  cpu: [floats]
  cuda: [floats]

- func: randint(SymInt high, SymInt[] size, *, ScalarType? dtype=long, Device? device=None) -> Tensor
  doc: >-
    Integers from 0 up to high, which is left out, all equally likely. A dtype of None is float32.
  kernel: random/randint
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randint.generator(SymInt high, SymInt[] size, *, Generator? generator, ScalarType? dtype=long, Device? device=None) -> Tensor
  doc: As `randint`, from a generator.
  kernel: random/randint_generator
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randint.low(SymInt low, SymInt high, SymInt[] size, *, ScalarType? dtype=long, Device? device=None) -> Tensor
  doc: As `randint`, from low.
  kernel: random/randint_low
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randint.low_generator(SymInt low, SymInt high, SymInt[] size, *, Generator? generator, ScalarType? dtype=long, Device? device=None) -> Tensor
  doc: As `randint.low`, from a generator.
  kernel: random/randint_low_generator
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randint_like(Tensor self, SymInt high, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `randint`, in self's shape. By default it has self's dtype, device and order in memory.
  kernel: random/randint_like
  dispatch: dtype
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randint_like.generator(Tensor self, SymInt high, *, Generator? generator, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `randint_like`, from a generator.
  kernel: random/randint_like_generator
  dispatch: dtype
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randint_like.low_dtype(Tensor self, SymInt low, SymInt high, *, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `randint_like`, from low.
  kernel: random/randint_like_low
  dispatch: dtype
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randint_like.low_generator_dtype(Tensor self, SymInt low, SymInt high, *, Generator? generator, ScalarType? dtype=None, Device? device=None, MemoryFormat? memory_format=None) -> Tensor
  doc: As `randint_like.low_dtype`, from a generator.
  kernel: random/randint_like_low_generator
  dispatch: dtype
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: random_(Tensor(a!) self, *, Generator? generator=None) -> Tensor(a!)
  doc: >-
    Fills self with integers from 0 to the dtype's greatest. For a float that is the last before its
    first gap, as 2^24 is in float32.
  kernel: random/random_in_place
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: random_.to(Tensor(a!) self, int to, *, Generator? generator=None) -> Tensor(a!)
  doc: Fills self with integers from 0 up to `to`, which is left out.
  kernel: random/random_to
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: random_.from(Tensor(a!) self, int from, int? to, *, Generator? generator=None) -> Tensor(a!)
  doc: >-
    Fills self with integers from `from` up to `to`, which is left out. With no `to` they go as far
    as those of `random_`, or from the least int64 to the greatest.
  kernel: random/random_from
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: randperm(SymInt n, *, ScalarType? dtype=long, Device? device=None) -> Tensor
  doc: >-
    The integers from 0 to n - 1, in a random order. The dtype must hold them all; None is float32.
  kernel: random/randperm
  cpu: [ints, floats]
  cuda: [ints, floats]

- func: randperm.generator(SymInt n, *, Generator? generator, ScalarType? dtype=long, Device? device=None) -> Tensor
  doc: As `randperm`, from a generator.
  kernel: random/randperm_generator
  cpu: [ints, floats]
  cuda: [ints, floats]

- func: bernoulli(Tensor self, *, Generator? generator=None) -> Tensor
  doc: For each element of self, 1 with that probability, and else 0.
  kernel: random/bernoulli
  cpu: [floats]
  cuda: [floats]

- func: bernoulli.p(Tensor self, float p, *, Generator? generator=None) -> Tensor
  doc: In self's shape and dtype, 1 with probability p, and else 0.
  kernel: random/bernoulli_p
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: bernoulli_.float(Tensor(a!) self, float p=0.5, *, Generator? generator=None) -> Tensor(a!)
  doc: Sets each element to 1 with probability p, and else to 0.
  kernel: random/bernoulli_float
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: bernoulli_.Tensor(Tensor(a!) self, Tensor p, *, Generator? generator=None) -> Tensor(a!)
  doc: Sets each element to 1 with its own probability, and else to 0. p broadcasts, and is a float.
  kernel: random/bernoulli_tensor
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: native_dropout(Tensor input, float p, bool? train) -> (Tensor, Tensor)
  doc: >-
    The input times 0 with probability p, and else times 1 / (1 - p); and a bool mask of the
    elements that are kept. With `train` false, all are kept as they are.
  kernel: random/native_dropout
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: multinomial(Tensor self, SymInt num_samples, bool replacement=False, *, Generator? generator=None) -> Tensor
  doc: >-
    Indices along the last dimension, drawn in proportion to self's weights. One of weight 0 is
    never drawn, so too few others are an error.
  kernel: multinomial/multinomial
  cpu: [floats]
  cuda: [floats]

- func: sample_logits(Tensor self, float temperature=1, int top_k=0, float top_p=1, *, float min_p=0, Generator? generator=None) -> Tensor
  doc: >-
    A token's index from each row of logits, along the last dimension, with no sort. It divides by
    the temperature, keeps the top_k likeliest, then the fewest of those with top_p of their mass,
    then those at least min_p times as likely as the first, and draws. A temperature of 0 takes the
    first maximum, and a top_k of 0 or less keeps all.
  kernel: sampling/sample_logits
  cpu: [floats]
  cuda: [floats]

- func: sample_logits.Tensor(Tensor self, Tensor? temperature=None, Tensor? top_k=None, Tensor? top_p=None, *, Tensor? min_p=None, Tensor? seed=None, Tensor? offset=None, Generator? generator=None) -> Tensor
  doc: >-
    As `sample_logits`, with settings for each row, which broadcast to the result. With `seed`, a
    row draws what it would alone from a generator at that seed and offset.
  kernel: sampling/sample_logits_by_row
  cpu: [floats]
  cuda: [floats]

# Joining and rearranging

- func: cat(Tensor[] tensors, int dim=0) -> Tensor
  doc: >-
    The tensors end to end along a dimension, in their promoted dtype. Their other sizes agree, but
    one of shape [0] joins any.
  kernel: join/cat
  cpu: [all]
  cuda: [all]

- func: stack(Tensor[] tensors, int dim=0) -> Tensor
  doc: Tensors of one shape side by side along a new dimension, in their promoted dtype.
  kernel: join/stack
  cpu: [all]
  cuda: [all]

- func: flip(Tensor self, int[] dims) -> Tensor
  doc: A copy with the listed dimensions reversed.
  kernel: rearrange/flip
  cpu: [all]
  cuda: [all]

- func: repeat(Tensor self, SymInt[] repeats) -> Tensor
  doc: >-
    Self tiled so many times along each dimension. Counts beyond its rank add dimensions in front.
  kernel: rearrange/repeat
  cpu: [all]
  cuda: [all]

- func: tril(Tensor self, SymInt diagonal=0) -> Tensor
  doc: A copy of each matrix in the last two dimensions, with zeros above a diagonal.
  kernel: rearrange/tril
  cpu: [all]
  cuda: [all]

- func: triu(Tensor self, SymInt diagonal=0) -> Tensor
  doc: A copy of each matrix in the last two dimensions, with zeros below a diagonal.
  kernel: rearrange/triu
  cpu: [all]
  cuda: [all]

- func: copy(Tensor self, Tensor src) -> Tensor
  doc: A tensor like self that holds src, broadcast and cast, from any device.
  kernel: rearrange/overwritten
  cpu: [all]
  cuda: [all]

- func: select_scatter(Tensor self, Tensor src, int dim, SymInt index) -> Tensor
  doc: A copy of self with src, cast, in the place that select names.
  kernel: rearrange/select_scatter
  cpu: [all]
  cuda: [all]

- func: slice_scatter(Tensor self, Tensor src, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor
  doc: A copy of self with src, cast, in the place that slice names.
  kernel: rearrange/slice_scatter
  cpu: [all]
  cuda: [all]

- func: _local_scalar_dense(Tensor self) -> Scalar
  doc: The value of a tensor's only element. On CUDA it waits for the stream.
  kernel: rearrange/only_element
  cpu: [all]
  cuda: [all]

# Indexing

- func: gather(Tensor self, int dim, Tensor index, *, bool sparse_grad=False) -> Tensor
  doc: >-
    For each entry of index, the element of self at that position along dim, and at the entry's own
    along the other dimensions. sparse_grad has no effect.
  kernel: index/gather
  cpu: [all]
  cuda: [all]

- func: index_select(Tensor self, int dim, Tensor index) -> Tensor
  doc: The slices of self along dim that index lists.
  kernel: index/index_select
  cpu: [all]
  cuda: [all]

- func: embedding(Tensor weight, Tensor indices, SymInt padding_idx=-1, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor
  doc: A row of weight for each entry of indices. The other arguments concern only gradients, and have no effect.
  kernel: index/embedding
  cpu: [all]
  cuda: [all]

- func: embedding_dense_backward(Tensor grad_output, Tensor indices, SymInt num_weights, SymInt padding_idx, bool scale_grad_by_freq) -> Tensor
  doc: The gradient of `embedding`'s weight. Rows that share an index are added in order.
  kernel: embedding_bag/embedding_backward
  cpu: [floats]
  cuda: [floats]

- func: _embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False, int padding_idx=-1) -> (Tensor, Tensor, Tensor, Tensor)
  doc: >-
    The sum (mode 0), mean (1) or maximum (2) of the rows of weight that each bag of indices picks.
    The other results are for the backward step.
  kernel: embedding_bag/embedding_bag
  cpu: [floats]
  cuda: [floats]

- func: _embedding_bag_forward_only(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False, int padding_idx=-1) -> (Tensor, Tensor, Tensor, Tensor)
  doc: As `_embedding_bag`. PyTorch calls it where no gradient is needed.
  kernel: embedding_bag/embedding_bag_forward_only
  cpu: [floats]
  cuda: [floats]

- func: index.Tensor(Tensor self, Tensor?[] indices) -> Tensor
  doc: >-
    NumPy's advanced indexing. Each entry is None, which keeps a dimension; integers, which may count
    from the end; or a mask.
  kernel: index/index
  cpu: [all]
  cuda: [all]

- func: nonzero(Tensor self) -> Tensor
  doc: A row of coordinates for each element that is not zero, in row-major order.
  kernel: index/nonzero
  cpu: [all]
  cuda: [all]

- func: masked_scatter(Tensor self, Tensor mask, Tensor source) -> Tensor
  doc: A copy of self that takes the elements of source in turn, in row-major order, where mask is true.
  kernel: index/masked_scatter
  cpu: [all]
  cuda: [all]

- func: scatter.src(Tensor self, int dim, Tensor index, Tensor src) -> Tensor
  doc: >-
    A copy of self with the elements of src written where index says along dim. Of several for one
    place, the last stays.
  kernel: scatter/scatter_src
  cpu: [all]
  cuda: [all]

- func: scatter.value(Tensor self, int dim, Tensor index, Scalar value) -> Tensor
  doc: A copy of self with value written where index says along dim.
  kernel: scatter/scatter_value
  cpu: [all]
  cuda: [all]

- func: scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor
  doc: A copy of self with the elements of src added, in order, where index says along dim.
  kernel: accumulate/scatter_add
  cpu: [all]
  cuda: [all]

- func: scatter_reduce.two(Tensor self, int dim, Tensor index, Tensor src, str reduce, *, bool include_self=True) -> Tensor
  doc: >-
    A copy of self in which each place that index names along dim holds the "sum", "prod", "mean",
    "amax" or "amin" of the elements of src that go there, and of its own if include_self is true.
  kernel: accumulate/scatter_reduce
  cpu: [all]
  cuda: [all]

- func: index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor
  doc: >-
    A copy of self with values written, or added if accumulate is true, in order, to the places that
    index.Tensor would read.
  kernel: accumulate/index_put
  cpu: [all]
  cuda: [all]

- func: index_put_(Tensor(a!) self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor(a!)
  doc: index_put, in place.
  kernel: accumulate/index_put_in_place
  cpu: [all]
  cuda: [all]

# Arithmetic

- func: add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: The sum of self and alpha times other.
  kernel: pointwise/add
  inplace: true
  foreach: [List, Tensor]
  cpu: [all]
  cuda: [all]

- func: add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: The sum of self and alpha times other.
  kernel: pointwise/add
  inplace: true
  foreach: [Scalar, ScalarList]
  cpu: [all]
  cuda: [all]

- func: sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: The difference of self and alpha times other.
  kernel: pointwise/sub
  inplace: true
  foreach: [List]
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: sub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: The difference of self and alpha times other.
  kernel: pointwise/sub
  inplace: true
  foreach: [Scalar, ScalarList]
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: mul.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The product of self and other.
  kernel: pointwise/mul
  inplace: true
  foreach: [List, Tensor]
  cpu: [all]
  cuda: [all]

- func: mul.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The product of self and other.
  kernel: pointwise/mul
  inplace: true
  foreach: [Scalar, ScalarList]
  cpu: [all]
  cuda: [all]

- func: addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: Self plus value times the product of tensor1 and tensor2.
  kernel: pointwise/addcmul
  inplace: true
  foreach:
    - Scalar(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar value=1)
    - ScalarList(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar[] scalars)
    - Tensor(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Tensor scalars)
  cpu: [all]
  cuda: [all]

- func: addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: Self plus value times tensor1 over tensor2, which must not both be integers.
  kernel: pointwise/addcdiv
  inplace: true
  foreach:
    - Scalar(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar value=1)
    - ScalarList(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Scalar[] scalars)
    - Tensor(Tensor[] self, Tensor[] tensor1, Tensor[] tensor2, Tensor scalars)
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: lerp.Scalar(Tensor self, Tensor end, Scalar weight) -> Tensor
  doc: Self plus weight times the way from self to end.
  kernel: pointwise/lerp_scalar
  inplace: true
  foreach:
    - Scalar(Tensor[] self, Tensor[] tensors1, Scalar weight)
    - ScalarList(Tensor[] self, Tensor[] tensors1, Scalar[] weight)
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor
  doc: Self plus weight times the way from self to end.
  kernel: pointwise/lerp
  inplace: true
  foreach:
    - List(Tensor[] self, Tensor[] tensors1, Tensor[] weights)
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: div.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The true quotient of self and other. Integers and bool give float32.
  kernel: pointwise/div
  inplace: true
  foreach: [List, Tensor]
  cpu: [all]
  cuda: [all]

- func: div.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The true quotient of self and other. Integers and bool give float32.
  kernel: pointwise/div
  inplace: true
  foreach: [Scalar, ScalarList]
  cpu: [all]
  cuda: [all]

- func: div.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
  doc: >-
    The quotient of self and other, rounded toward zero ('trunc'), down ('floor') or not at all
    (None). Rounding refuses an integer divisor of zero.
  kernel: pointwise/div_mode
  inplace: true
  cpu: [all]
  cuda: [all]

- func: div.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
  doc: >-
    The quotient of self and other, rounded toward zero ('trunc'), down ('floor') or not at all
    (None). Rounding refuses an integer divisor of zero.
  kernel: pointwise/div_mode
  inplace: true
  cpu: [all]
  cuda: [all]

- func: floor_divide(Tensor self, Tensor other) -> Tensor
  doc: The quotient of self and other, rounded down. An integer divisor of zero is an error.
  kernel: pointwise/floor_divide
  inplace: floor_divide_.Tensor
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: floor_divide.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The quotient of self and other, rounded down. An integer divisor of zero is an error.
  kernel: pointwise/floor_divide
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: fmod.Tensor(Tensor self, Tensor other) -> Tensor
  doc: >-
    The remainder of self over other, with the sign of self. An integer divisor of zero is an error.
  kernel: pointwise/fmod
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: fmod.Scalar(Tensor self, Scalar other) -> Tensor
  doc: >-
    The remainder of self over other, with the sign of self. An integer divisor of zero is an error.
  kernel: pointwise/fmod
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: remainder.Tensor(Tensor self, Tensor other) -> Tensor
  doc: >-
    The remainder of self over other, with the sign of other. An integer divisor of zero is an
    error.
  kernel: pointwise/remainder
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: remainder.Scalar(Tensor self, Scalar other) -> Tensor
  doc: >-
    The remainder of self over other, with the sign of other. An integer divisor of zero is an
    error.
  kernel: pointwise/remainder
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor
  doc: Each base to its exponent. A negative power of an integer truncates.
  kernel: pointwise/pow
  inplace: pow_.Tensor
  foreach: [List]
  cpu: [all]
  cuda: [all]

- func: pow.Scalar(Scalar self, Tensor exponent) -> Tensor
  doc: Each base to its exponent. A negative power of an integer truncates.
  kernel: pointwise/pow
  foreach:
    - ScalarAndTensor(Scalar self, Tensor[] exponent)
  cpu: [all]
  cuda: [all]

- func: pow.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor
  doc: Each element to one exponent, which for integers must not be negative.
  kernel: pointwise/pow
  inplace: pow_.Scalar
  foreach:
    - Scalar(Tensor[] self, Scalar exponent)
    - ScalarList(Tensor[] self, Scalar[] exponent)
  cpu: [all]
  cuda: [all]

- func: reciprocal(Tensor self) -> Tensor
  doc: One over each element. Integers and bool give float32.
  kernel: pointwise/reciprocal
  inplace: true
  foreach: true
  cpu: [all]
  cuda: [all]

- func: neg(Tensor self) -> Tensor
  doc: Each element, negated. Integers wrap.
  kernel: pointwise/neg
  inplace: true
  foreach: true
  cpu: [ints, floats, complex]
  cuda: [ints, floats, complex]

- func: abs(Tensor self) -> Tensor
  doc: Each element's magnitude, which for a complex number is real. The least integer is its own.
  kernel: pointwise/abs
  inplace: true
  cpu: [all]
  cuda: [all]

- func: sign(Tensor self) -> Tensor
  doc: 1, 0 or -1, as each element is positive, zero or negative. NaN gives 0.
  kernel: pointwise/sign
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: ceil(Tensor self) -> Tensor
  doc: Each element, rounded up to a whole number.
  kernel: pointwise/ceil
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: floor(Tensor self) -> Tensor
  doc: Each element, rounded down to a whole number.
  kernel: pointwise/floor
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: round(Tensor self) -> Tensor
  doc: Each element, rounded to the nearest whole number, and to the even one in a tie.
  kernel: pointwise/round
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: trunc(Tensor self) -> Tensor
  doc: Each element, rounded toward zero to a whole number.
  kernel: pointwise/trunc
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

# Comparisons and logic

- func: eq.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether self equals other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/eq
  inplace: true
  cpu: [all]
  cuda: [all]

- func: eq.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether self equals other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/eq
  inplace: true
  cpu: [all]
  cuda: [all]

- func: ne.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether self differs from other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/ne
  inplace: true
  cpu: [all]
  cuda: [all]

- func: ne.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether self differs from other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/ne
  inplace: true
  cpu: [all]
  cuda: [all]

- func: lt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether self is less than other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/lt
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: lt.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether self is less than other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/lt
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: le.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether self is at most other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/le
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: le.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether self is at most other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/le
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: gt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether self is greater than other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/gt
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: gt.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether self is greater than other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/gt
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: ge.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether self is at least other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/ge
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: ge.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether self is at least other. Integers compare exactly, whatever their dtypes.
  kernel: pointwise/ge
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: isnan(Tensor self) -> Tensor
  doc: Whether each element is NaN, or has a part that is.
  kernel: pointwise/isnan
  cpu: [all]
  cuda: [all]

- func: isinf(Tensor self) -> Tensor
  doc: Whether each element is infinite, or has a part that is.
  kernel: pointwise/isinf
  cpu: [all]
  cuda: [all]

- func: isfinite(Tensor self) -> Tensor
  doc: Whether each element is neither NaN nor infinite, in both parts if it is complex.
  kernel: pointwise/isfinite
  cpu: [all]
  cuda: [all]

- func: nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor
  doc: Replaces NaN and the two infinities, by default with zero and the ends of the finite range.
  kernel: pointwise/nan_to_num
  inplace: true
  cpu: [all]
  cuda: [all]

- func: bitwise_and.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that are set in both self and other.
  kernel: pointwise/bitwise_and
  inplace: true
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: bitwise_and.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that are set in both self and other.
  kernel: pointwise/bitwise_and
  inplace: true
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: bitwise_or.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that are set in self, other or both.
  kernel: pointwise/bitwise_or
  inplace: true
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: bitwise_or.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that are set in self, other or both.
  kernel: pointwise/bitwise_or
  inplace: true
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: bitwise_xor.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that are set in just one of self and other.
  kernel: pointwise/bitwise_xor
  inplace: true
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: bitwise_xor.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that are set in just one of self and other.
  kernel: pointwise/bitwise_xor
  inplace: true
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: bitwise_not(Tensor self) -> Tensor
  doc: Each element with its bits inverted; for bool, its negation.
  kernel: pointwise/bitwise_not
  inplace: true
  cpu: [bool, ints]
  cuda: [bool, ints]

- func: logical_and(Tensor self, Tensor other) -> Tensor
  doc: Whether self and other are both non-zero.
  kernel: pointwise/logical_and
  inplace: true
  cpu: [all]
  cuda: [all]

- func: logical_or(Tensor self, Tensor other) -> Tensor
  doc: Whether self, other or both are non-zero.
  kernel: pointwise/logical_or
  inplace: true
  cpu: [all]
  cuda: [all]

- func: logical_xor(Tensor self, Tensor other) -> Tensor
  doc: Whether just one of self and other is non-zero.
  kernel: pointwise/logical_xor
  inplace: true
  cpu: [all]
  cuda: [all]

- func: logical_not(Tensor self) -> Tensor
  doc: Whether each element is zero.
  kernel: pointwise/logical_not
  inplace: true
  cpu: [all]
  cuda: [all]

# Bounds and masks

- func: maximum(Tensor self, Tensor other) -> Tensor
  doc: The greater of self and other. NaN propagates, and -0.0 is below +0.0.
  kernel: pointwise/maximum
  foreach: [List]
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: minimum(Tensor self, Tensor other) -> Tensor
  doc: The lesser of self and other. NaN propagates, and -0.0 is below +0.0.
  kernel: pointwise/minimum
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor
  doc: Each element, raised to min and then lowered to max. One bound may be None. NaN propagates.
  kernel: pointwise/clamp
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor
  doc: Each element, raised to min and then lowered to max. One bound may be None. NaN propagates.
  kernel: pointwise/clamp
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor
  doc: Each element, clamped to bounds that are taken in self's dtype.
  kernel: pointwise/hardtanh
  inplace: true
  cpu: [ints, floats]
  cuda: [ints, floats]

- func: relu(Tensor self) -> Tensor
  doc: Each element, or zero where it is negative.
  kernel: pointwise/relu
  inplace: true
  cpu: [ints, floats]
  cuda: [ints, floats]

- func: leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor
  doc: Each element, times negative_slope where it is not positive.
  kernel: pointwise/leaky_relu
  inplace: true
  cpu: [floats]
  cuda: [floats]

- func: where.self(Tensor condition, Tensor self, Tensor other) -> Tensor
  doc: The element of self where the bool condition is true, and of other elsewhere.
  kernel: pointwise/where
  cpu: [all]
  cuda: [all]

- func: masked_fill.Scalar(Tensor self, Tensor mask, Scalar value) -> Tensor
  doc: The value where the bool mask is true, and self's element elsewhere.
  kernel: pointwise/masked_fill
  inplace: true
  cpu: [all]
  cuda: [all]

# Transcendental functions

- func: sqrt(Tensor self) -> Tensor
  doc: The square root. Integers and bool give float32.
  kernel: math/sqrt
  inplace: true
  foreach: true
  cpu: [all]
  cuda: [all]

- func: rsqrt(Tensor self) -> Tensor
  doc: One over the square root. Integers and bool give float32.
  kernel: math/rsqrt
  inplace: true
  cpu: [all]
  cuda: [all]

- func: exp(Tensor self) -> Tensor
  doc: e to the power of each element. Integers and bool give float32.
  kernel: math/exp
  inplace: true
  cpu: [all]
  cuda: [all]

- func: expm1(Tensor self) -> Tensor
  doc: exp(self) - 1, accurate near zero. Integers and bool give float32.
  kernel: math/expm1
  inplace: true
  cpu: [all]
  cuda: [all]

- func: log(Tensor self) -> Tensor
  doc: The natural logarithm. Integers and bool give float32.
  kernel: math/log
  inplace: true
  cpu: [all]
  cuda: [all]

- func: log10(Tensor self) -> Tensor
  doc: The logarithm to base 10. Integers and bool give float32.
  kernel: math/log10
  inplace: true
  cpu: [all]
  cuda: [all]

- func: log1p(Tensor self) -> Tensor
  doc: log(1 + self), accurate near zero. Integers and bool give float32.
  kernel: math/log1p
  inplace: true
  cpu: [all]
  cuda: [all]

- func: log2(Tensor self) -> Tensor
  doc: The logarithm to base 2. Integers and bool give float32.
  kernel: math/log2
  inplace: true
  cpu: [all]
  cuda: [all]

- func: erf(Tensor self) -> Tensor
  doc: The error function. Integers and bool give float32.
  kernel: math/erf
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: sin(Tensor self) -> Tensor
  doc: The sine of an angle in radians. Integers and bool give float32.
  kernel: math/sin
  inplace: true
  cpu: [all]
  cuda: [all]

- func: cos(Tensor self) -> Tensor
  doc: The cosine of an angle in radians. Integers and bool give float32.
  kernel: math/cos
  inplace: true
  cpu: [all]
  cuda: [all]

- func: tan(Tensor self) -> Tensor
  doc: The tangent of an angle in radians. Integers and bool give float32.
  kernel: math/tan
  inplace: true
  cpu: [all]
  cuda: [all]

- func: asin(Tensor self) -> Tensor
  doc: The inverse sine, in radians. Integers and bool give float32.
  kernel: math/asin
  inplace: true
  cpu: [all]
  cuda: [all]

- func: acos(Tensor self) -> Tensor
  doc: The inverse cosine, in radians. Integers and bool give float32.
  kernel: math/acos
  inplace: true
  cpu: [all]
  cuda: [all]

- func: atan(Tensor self) -> Tensor
  doc: The inverse tangent, in radians. Integers and bool give float32.
  kernel: math/atan
  inplace: true
  cpu: [all]
  cuda: [all]

- func: atan2(Tensor self, Tensor other) -> Tensor
  doc: The angle of the point (other, self), from -pi to pi. Integers and bool give float32.
  kernel: math/atan2
  inplace: true
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: sinh(Tensor self) -> Tensor
  doc: The hyperbolic sine. Integers and bool give float32.
  kernel: math/sinh
  inplace: true
  cpu: [all]
  cuda: [all]

- func: cosh(Tensor self) -> Tensor
  doc: The hyperbolic cosine. Integers and bool give float32.
  kernel: math/cosh
  inplace: true
  cpu: [all]
  cuda: [all]

- func: tanh(Tensor self) -> Tensor
  doc: The hyperbolic tangent. Integers and bool give float32.
  kernel: math/tanh
  inplace: true
  cpu: [all]
  cuda: [all]

- func: asinh(Tensor self) -> Tensor
  doc: The inverse hyperbolic sine. Integers and bool give float32.
  kernel: math/asinh
  inplace: true
  cpu: [all]
  cuda: [all]

- func: acosh(Tensor self) -> Tensor
  doc: The inverse hyperbolic cosine. Integers and bool give float32.
  kernel: math/acosh
  inplace: true
  cpu: [all]
  cuda: [all]

- func: atanh(Tensor self) -> Tensor
  doc: The inverse hyperbolic tangent. Integers and bool give float32.
  kernel: math/atanh
  inplace: true
  cpu: [all]
  cuda: [all]

- func: sigmoid(Tensor self) -> Tensor
  doc: The logistic function, 1 / (1 + exp(-self)). Integers and bool give float32.
  kernel: math/sigmoid
  inplace: true
  cpu: [all]
  cuda: [all]

- func: silu(Tensor self) -> Tensor
  doc: Each element times its sigmoid.
  kernel: math/silu
  inplace: true
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor
  doc: Scale times an element that is not negative, and else alpha * scale * expm1(input_scale * self).
  kernel: math/elu
  inplace: true
  cpu: [floats]
  cuda: [floats]

- func: gelu(Tensor self, *, str approximate='none') -> Tensor
  doc: Each element times the standard normal distribution function of it. approximate is 'none', or 'tanh' for the usual formula in tanh.
  kernel: math/gelu
  inplace: true
  cpu: [floats]
  cuda: [floats]

# The backward steps of activations. Each gives the gradient of the input, from that of the result.

- func: threshold_backward(Tensor grad_output, Tensor self, Scalar threshold) -> Tensor
  doc: The backward step of `relu`. It is zero where self is at most threshold, and else grad_output.
  kernel: pointwise/threshold_backward
  cpu: [ints, floats]
  cuda: [ints, floats]

- func: hardtanh_backward(Tensor grad_output, Tensor self, Scalar min_val, Scalar max_val) -> Tensor
  doc: The backward step of `hardtanh`. It is zero where self is at or beyond a bound.
  kernel: pointwise/hardtanh_backward
  cpu: [floats]
  cuda: [floats]

- func: leaky_relu_backward(Tensor grad_output, Tensor self, Scalar negative_slope, bool self_is_result) -> Tensor
  doc: The backward step of `leaky_relu`. Self may be its result, unless negative_slope is negative.
  kernel: pointwise/leaky_relu_backward
  cpu: [floats]
  cuda: [floats]

- func: sigmoid_backward(Tensor grad_output, Tensor output) -> Tensor
  doc: The backward step of `sigmoid`, from its result.
  kernel: pointwise/sigmoid_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: tanh_backward(Tensor grad_output, Tensor output) -> Tensor
  doc: The backward step of `tanh`, from its result.
  kernel: pointwise/tanh_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: silu_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The backward step of `silu`.
  kernel: math/silu_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: elu_backward(Tensor grad_output, Scalar alpha, Scalar scale, Scalar input_scale, bool is_result, Tensor self_or_result) -> Tensor
  doc: The backward step of `elu`, from its input or, unless alpha is negative, from its result.
  kernel: math/elu_backward
  cpu: [floats]
  cuda: [floats]

- func: gelu_backward(Tensor grad_output, Tensor self, *, str approximate='none') -> Tensor
  doc: The backward step of `gelu`.
  kernel: math/gelu_backward
  cpu: [floats]
  cuda: [floats]

- func: native_dropout_backward(Tensor grad_output, Tensor mask, float scale) -> Tensor
  doc: The product of grad_output, the bool mask and scale. Integers and bool give float32.
  kernel: pointwise/native_dropout_backward
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

# Reductions

- func: sum(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: >-
    The sum of all elements. Integers are summed in int64, or uint64 in uint64, unless `dtype` is
    given.
  kernel: reduce/sum
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The sum over some dimensions, or over all if `dim` is None or empty.
  kernel: reduce/sum_dims
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: nansum(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The sum of the elements that are not NaN, over some dimensions or all.
  kernel: reduce/nansum
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: unfold_backward(Tensor grad_in, SymInt[] input_sizes, int dim, int size, int step) -> Tensor
  doc: The backward step of `unfold`. Each result is the sum over the windows that hold its place.
  kernel: reduce/unfold_backward
  cpu: [all]
  cuda: [all]

- func: cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
  doc: The running sum along a dimension, in the dtype that `sum` gives.
  kernel: reduce/cumsum
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: prod(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The product of all elements, in the dtype that `sum` gives.
  kernel: reduce/prod
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: prod.dim_int(Tensor self, int dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The product along a dimension.
  kernel: reduce/prod_dim
  dispatch: dtype
  cpu: [all]
  cuda: [all]

- func: mean(Tensor self, *, ScalarType? dtype=None) -> Tensor
  doc: The mean of all elements; NaN if there are none. Integers need a `dtype`.
  kernel: reduce/mean
  dispatch: dtype
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: mean.dim(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The mean over some dimensions, or over all if `dim` is None or empty.
  kernel: reduce/mean_dims
  dispatch: dtype
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: nanmean(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The mean of the elements that are not NaN, over some dimensions or all; NaN if there are none.
  kernel: reduce/nanmean
  dispatch: dtype
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: var.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  doc: The variance over some dimensions. It divides by one less than their length if `unbiased`.
  kernel: reduce/var
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: var.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  doc: >-
    The variance over some dimensions. It divides by their length less `correction`, which is 1 if
    None.
  kernel: reduce/var_correction
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: std(Tensor self, bool unbiased=True) -> Tensor
  doc: The standard deviation of all elements.
  composite: std.dim(self, None, unbiased)
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: std.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  doc: The square root of `var.dim`, which need not fit the dtype itself.
  kernel: reduce/std_dims
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: std.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  doc: The square root of `var.correction`, which need not fit the dtype itself.
  kernel: reduce/std_correction
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: any(Tensor self) -> Tensor
  doc: Whether any element is non-zero. The result is bool, or uint8 for uint8.
  kernel: reduce/any
  cpu: [all]
  cuda: [all]

- func: any.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  doc: Whether any element is non-zero along a dimension.
  kernel: reduce/any_dim
  cpu: [all]
  cuda: [all]

- func: any.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  doc: >-
    Whether any element is non-zero over some dimensions. None is all of them, and an empty list is
    none.
  kernel: reduce/any_dims
  cpu: [all]
  cuda: [all]

- func: all(Tensor self) -> Tensor
  doc: Whether all elements are non-zero. The result is bool, or uint8 for uint8.
  kernel: reduce/all
  cpu: [all]
  cuda: [all]

- func: all.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  doc: Whether all elements are non-zero along a dimension.
  kernel: reduce/all_dim
  cpu: [all]
  cuda: [all]

- func: all.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  doc: >-
    Whether all elements are non-zero over some dimensions. None is all of them, and an empty list
    is none.
  kernel: reduce/all_dims
  cpu: [all]
  cuda: [all]

- func: max(Tensor self) -> Tensor
  doc: The greatest element, or NaN if there is one. -0.0 is below +0.0.
  kernel: reduce/greatest
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: amax(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  doc: >-
    The greatest element over some dimensions, or over all if `dim` is empty. NaN propagates, and
    -0.0 is below +0.0.
  kernel: reduce/amax
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: >-
    The greatest element along a dimension, and its index. The first NaN wins, and else the first of
    equals.
  kernel: reduce/max_dim
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  doc: The index that `max.dim` gives. With no `dim`, it counts all elements in row-major order.
  kernel: reduce/argmax
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: min(Tensor self) -> Tensor
  doc: The least element, or NaN if there is one. -0.0 is below +0.0.
  kernel: reduce/least
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: amin(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  doc: >-
    The least element over some dimensions, or over all if `dim` is empty. NaN propagates, and -0.0
    is below +0.0.
  kernel: reduce/amin
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  doc: >-
    The least element along a dimension, and its index. The first NaN wins, and else the first of
    equals.
  kernel: reduce/min_dim
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  doc: The index that `min.dim` gives. With no `dim`, it counts all elements in row-major order.
  kernel: reduce/argmin
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

# Normalisations

- func: _softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: >-
    The exponential of each element over the sum of those along a dimension. With `half_to_float`, a
    narrower float gives float32.
  kernel: normalize/softmax
  cpu: [floats]
  cuda: [floats]

- func: _log_softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: The logarithm of `_softmax`, which stays finite where that underflows.
  kernel: normalize/log_softmax
  cpu: [floats]
  cuda: [floats]

- func: softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: The `_softmax` of self, which is first cast to `dtype` if that is given.
  composite: _softmax(self if dtype is None else _to_copy(self, dtype=dtype), dim, False)
  dispatch: dtype
  cpu: [floats]
  cuda: [floats]

- func: log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: The `_log_softmax` of self, which is first cast to `dtype` if that is given.
  composite: _log_softmax(self if dtype is None else _to_copy(self, dtype=dtype), dim, False)
  dispatch: dtype
  cpu: [floats]
  cuda: [floats]

- func: _softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
  doc: The backward step of `_softmax`, from its result.
  kernel: channel_norm/softmax_backward
  cpu: [floats]
  cuda: [floats]

- func: _log_softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
  doc: The backward step of `_log_softmax`, from its result.
  kernel: channel_norm/log_softmax_backward
  cpu: [floats]
  cuda: [floats]

- func: native_layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight, Tensor? bias, float eps) -> (Tensor, Tensor, Tensor)
  doc: >-
    Brings the trailing dimensions to mean 0 and variance 1, then applies `weight` and `bias`. It
    also returns each mean, and each 1 / sqrt(variance + eps).
  kernel: normalize/layer_norm
  cpu: [floats]
  cuda: [floats]

- func: layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enable=True) -> Tensor
  doc: The first result of `native_layer_norm`. `cudnn_enable` has no effect.
  composite: native_layer_norm(input, normalized_shape, weight, bias, eps)[0]
  cpu: [floats]
  cuda: [floats]

- func: native_layer_norm_backward(Tensor grad_out, Tensor input, SymInt[] normalized_shape, Tensor mean, Tensor rstd, Tensor? weight, Tensor? bias, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of `native_layer_norm`'s input, weight and bias, where `output_mask` asks for them.
  kernel: channel_norm/layer_norm_backward
  cpu: [floats]
  cuda: [floats]

- func: native_batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  doc: >-
    Brings each channel to mean 0 and variance 1, then applies `weight` and `bias`. In training it
    also returns each mean and 1 / sqrt(variance + eps), and updates the running statistics in place.
    Otherwise it goes by those.
  kernel: channel_norm/batch_norm
  cpu: [floats]
  cuda: [floats]

- func: _native_batch_norm_legit(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!) running_mean, Tensor(b!) running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  doc: As `native_batch_norm`, with a signature that says what it writes.
  kernel: channel_norm/batch_norm_legit
  cpu: [floats]
  cuda: [floats]

- func: _native_batch_norm_legit.no_stats(Tensor input, Tensor? weight, Tensor? bias, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  doc: As `native_batch_norm` in training, with no running statistics.
  kernel: channel_norm/batch_norm_no_stats
  cpu: [floats]
  cuda: [floats]

- func: _native_batch_norm_legit_no_training(Tensor input, Tensor? weight, Tensor? bias, Tensor running_mean, Tensor running_var, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  doc: As `native_batch_norm` out of training. The last two results are empty.
  kernel: channel_norm/batch_norm_no_training
  cpu: [floats]
  cuda: [floats]

- func: native_batch_norm_backward(Tensor grad_out, Tensor input, Tensor? weight, Tensor? running_mean, Tensor? running_var, Tensor? save_mean, Tensor? save_invstd, bool train, float eps, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of `native_batch_norm`'s input, weight and bias, where `output_mask` asks for them.
  kernel: channel_norm/batch_norm_backward
  cpu: [floats]
  cuda: [floats]

- func: native_group_norm(Tensor input, Tensor? weight, Tensor? bias, SymInt N, SymInt C, SymInt HxW, int group, float eps) -> (Tensor, Tensor, Tensor)
  doc: >-
    Brings each sample's groups of channels to mean 0 and variance 1, then applies `weight` and `bias`
    by channel. It also returns each mean, and each 1 / sqrt(variance + eps).
  kernel: channel_norm/group_norm
  cpu: [floats]
  cuda: [floats]

- func: native_group_norm_backward(Tensor grad_out, Tensor input, Tensor mean, Tensor rstd, Tensor? weight, SymInt N, SymInt C, SymInt HxW, int group, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of `native_group_norm`'s input, weight and bias, where `output_mask` asks for them.
  kernel: channel_norm/group_norm_backward
  cpu: [floats]
  cuda: [floats]

- func: rms_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, float? eps=None) -> Tensor
  doc: >-
    Divides by sqrt(mean of the squares + eps) over the trailing dimensions, then applies `weight`.
    `eps` defaults to float32's epsilon, or to float64's for float64.
  kernel: normalize/rms_norm
  cpu: [floats]
  cuda: [floats]

# Attention

- func: scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor
  doc: >-
    The values, weighted by the softmax of each query's scaled dot products with the keys. A bool
    mask keeps the true places, and a float one is added. A query that sees no key gives zeros.
  kernel: attention/attention
  cpu: [floats]
  cuda: [floats]

- func: attention_forward(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, Tensor? seed=None) -> (Tensor output, Tensor logsumexp)
  doc: >-
    Attention with grouped heads, and the logsumexp of each query's scores, which the backward
    needs. The one integer of `seed` decides what dropout drops.
  kernel: attention/attention_forward
  cpu: [floats]
  cuda: [floats]

- func: attention_backward(Tensor grad_out, Tensor query, Tensor key, Tensor value, Tensor output, Tensor logsumexp, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, Tensor? seed=None, bool mask_requires_grad=False) -> (Tensor grad_query, Tensor grad_key, Tensor grad_value, Tensor grad_attn_mask)
  doc: >-
    The gradients of `attention_forward`, given its arguments and results. That of the mask is left
    out unless it is asked for, and has the shape of the scores.
  kernel: attention/attention_backward
  cpu: [floats]
  cuda: [floats]

- func: _scaled_dot_product_flash_attention_for_cpu(Tensor query, Tensor key, Tensor value, float dropout_p=0.0, bool is_causal=False, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor output, Tensor logsumexp)
  doc: As `attention_forward`, on four dimensions and with no dropout. Despite its name it runs on CUDA too.
  kernel: attention/flash_attention
  cpu: [floats]
  cuda: [floats]

- func: _scaled_dot_product_flash_attention_for_cpu_backward(Tensor grad_out, Tensor query, Tensor key, Tensor value, Tensor output, Tensor logsumexp, float dropout_p, bool is_causal, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor grad_query, Tensor grad_key, Tensor grad_value)
  doc: The gradients of `_scaled_dot_product_flash_attention_for_cpu`, given its arguments and results.
  kernel: attention/flash_attention_backward
  cpu: [floats]
  cuda: [floats]

# Fourier transforms. A normalization of 0 does nothing, 1 divides by the square root of the number
# of points, and 2 by that number.

- func: _fft_r2c(Tensor self, int[] dim, int normalization, bool onesided) -> Tensor
  doc: >-
    The discrete Fourier transform of real numbers over some dimensions. With `onesided`, the last
    of those keeps only its first n / 2 + 1 coefficients.
  kernel: fft/fft_r2c
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: _fft_c2r(Tensor self, int[] dim, int normalization, SymInt last_dim_size) -> Tensor
  doc: The inverse of a one-sided `_fft_r2c`, with `last_dim_size` points along the last of `dim`.
  kernel: fft/fft_c2r
  cpu: [complex]
  cuda: [complex]

- func: _fft_c2c(Tensor self, SymInt[] dim, int normalization, bool forward) -> Tensor
  doc: The discrete Fourier transform of complex numbers over some dimensions, or its inverse.
  kernel: fft/fft_c2c
  cpu: [complex]
  cuda: [complex]

# Losses. A `reduction` is 0 for none, 1 for the mean and 2 for the sum.

- func: nll_loss_forward(Tensor self, Tensor target, Tensor? weight, int reduction, SymInt ignore_index) -> (Tensor output, Tensor total_weight)
  doc: >-
    Minus the score of each sample's target class, times the class's weight. It also returns the sum
    of those weights, by which a mean is divided.
  kernel: loss/nll_loss
  cpu: [floats]
  cuda: [floats]

- func: nll_loss_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, SymInt ignore_index, Tensor total_weight) -> Tensor
  doc: The backward step of `nll_loss_forward`.
  kernel: loss/nll_loss_backward
  cpu: [floats]
  cuda: [floats]

- func: nll_loss2d_forward(Tensor self, Tensor target, Tensor? weight, int reduction, SymInt ignore_index) -> (Tensor output, Tensor total_weight)
  doc: As `nll_loss_forward`, with a target for each pixel.
  kernel: loss/nll_loss2d
  cpu: [floats]
  cuda: [floats]

- func: nll_loss2d_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, SymInt ignore_index, Tensor total_weight) -> Tensor
  doc: The backward step of `nll_loss2d_forward`.
  kernel: loss/nll_loss2d_backward
  cpu: [floats]
  cuda: [floats]

- func: mse_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: The squared difference of self and target.
  kernel: loss/mse_loss
  cpu: [floats]
  cuda: [floats]

- func: mse_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction) -> Tensor
  doc: The backward step of `mse_loss`.
  kernel: loss/mse_loss_backward
  cpu: [floats]
  cuda: [floats]

- func: smooth_l1_loss(Tensor self, Tensor target, int reduction=Mean, float beta=1.0) -> Tensor
  doc: The absolute difference less beta / 2, or below beta its square over twice beta.
  kernel: loss/smooth_l1_loss
  cpu: [floats]
  cuda: [floats]

- func: smooth_l1_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction, float beta) -> Tensor
  doc: The backward step of `smooth_l1_loss`.
  kernel: loss/smooth_l1_loss_backward
  cpu: [floats]
  cuda: [floats]

- func: huber_loss(Tensor self, Tensor target, int reduction=Mean, float delta=1.0) -> Tensor
  doc: Half the squared difference, which beyond delta goes on in a straight line.
  kernel: loss/huber_loss
  cpu: [floats]
  cuda: [floats]

- func: huber_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction, float delta) -> Tensor
  doc: The backward step of `huber_loss`.
  kernel: loss/huber_loss_backward
  cpu: [floats]
  cuda: [floats]

- func: binary_cross_entropy(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: The cross entropy of probabilities and their targets. No logarithm is below -100.
  kernel: loss/bce
  cpu: [floats]
  cuda: [floats]

- func: binary_cross_entropy_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: The backward step of `binary_cross_entropy`.
  kernel: loss/bce_backward
  cpu: [floats]
  cuda: [floats]

- func: binary_cross_entropy_with_logits(Tensor self, Tensor target, Tensor? weight=None, Tensor? pos_weight=None, int reduction=Mean) -> Tensor
  doc: The cross entropy of the sigmoid of self, in one step that does not overflow.
  kernel: loss/bce_with_logits
  cpu: [floats]
  cuda: [floats]

# Matrix products

- func: rank_filter(Tensor self, int rank, int[1]? size=None, *, Tensor? footprint=None, int[1]? dim=None, str mode='reflect', Scalar cval=0, int[1] origin=0) -> Tensor
  doc: >-
    The element at a rank of the window round each element, counted from 0, or from -1 at the top.
    The window is a box of that size or a bool footprint, over some dimensions or all. The mode
    extends the input, as in SciPy: 'reflect', 'constant' (with cval), 'nearest', 'mirror' or 'wrap'.
    A positive origin moves the window toward lower indices. Size, origin and mode have one item,
    or one for each of the window's dimensions, as in 'wrap,nearest'.
  kernel: filter/rank_filter
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: median_filter(Tensor self, int[1]? size=None, *, Tensor? footprint=None, int[1]? dim=None, str mode='reflect', Scalar cval=0, int[1] origin=0) -> Tensor
  doc: The upper middle of the window round each element. The arguments are those of `rank_filter`.
  kernel: filter/median_filter
  cpu: [bool, ints, floats]
  cuda: [bool, ints, floats]

- func: mm(Tensor self, Tensor mat2) -> Tensor
  doc: The product of two matrices.
  kernel: matmul/mm
  cpu: [all]
  cuda: [all]

- func: bmm(Tensor self, Tensor mat2) -> Tensor
  doc: The products of two equally long batches of matrices.
  kernel: matmul/bmm
  cpu: [all]
  cuda: [all]

- func: addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor
  doc: The product of two matrices times `alpha`, plus `self`, which broadcasts, times `beta`.
  kernel: matmul/addmm
  cpu: [all]
  cuda: [all]

- func: matmul(Tensor self, Tensor other) -> Tensor
  doc: The product of vectors, matrices, or batches of matrices that broadcast.
  kernel: matmul/matmul
  cpu: [all]
  cuda: [all]

- func: linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor
  doc: >-
    The product of `input` and the transpose of `weight`, plus `bias`, which broadcasts. A `float32`
    input also takes a weight of a narrower float.
  kernel: matmul/linear
  cpu: [all]
  cuda: [all]

- func: _int_mm(Tensor self, Tensor mat2) -> Tensor
  doc: The product of a matrix of integers and one of `int8`, in `int32`, or wider if `self` needs it.
  kernel: matmul/int_mm
  cpu: [ints]
  cuda: [ints]

- func: _weight_int8pack_mm(Tensor self, Tensor mat2, Tensor scales) -> Tensor
  doc: The product of `self` and the transpose of `mat2`, which is `int8` with a scale for each row.
  kernel: matmul/weight_int8pack_mm
  cpu: [floats]
  cuda: [floats]

- func: convolution(Tensor input, Tensor weight, Tensor? bias, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups) -> Tensor
  doc: The convolution, or transposed convolution, of a batch of images of 1 to 3 dimensions.
  kernel: convolution/convolution
  cpu: [all]
  cuda: [all]

- func: convolution_backward(Tensor grad_output, Tensor input, Tensor weight, SymInt[]? bias_sizes, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  doc: The gradients of a convolution's input, weight and bias, where `output_mask` asks for them.
  kernel: convolution/convolution_backward
  cpu: [floats, complex]
  cuda: [floats, complex]

- func: im2col(Tensor self, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor
  doc: Each sliding patch of an image, as a column.
  kernel: fold/im2col
  cpu: [all]
  cuda: [all]

- func: col2im(Tensor self, SymInt[2] output_size, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor
  doc: The image that is the sum of sliding patches, each of which is a column.
  kernel: fold/col2im
  cpu: [all]
  cuda: [all]
