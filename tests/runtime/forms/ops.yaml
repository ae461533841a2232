# A registry for testing the C form of every schema type. Its kernels are in kernels/probe.

- &probe
  func: required(Tensor self, Scalar scalar, bool flag, int count, float real, str text, ScalarType dtype, Device device, Stream stream, Layout layout, MemoryFormat format) -> ()
  kernel: probe/required
  cpu: [all]

- <<: *probe
  func: >-
    required.defaults(Tensor self, Device device, Stream stream, *, Scalar scalar=18446744073709551615,
    SymBool flag=True, SymInt count=-9223372036854775808, float real=1e-05, str text='a"b\\??/é',
    ScalarType dtype=long, Layout layout=strided, MemoryFormat format=channels_last) -> ()

- <<: *probe
  func: >-
    optional(Tensor self, Tensor? other=None, Scalar? scalar=None, bool? flag=None, int? count=None,
    float? real=None, str? text=None, ScalarType? dtype=None, Device? device=None,
    Stream? stream=None, Layout? layout=None, MemoryFormat? format=None, int[]? ints=None,
    Tensor[]? tensors=None) -> ()
  kernel: probe/optional

- <<: *probe
  func: >-
    optional.defaults(Tensor self, Tensor? other=None, Scalar? scalar=False, bool? flag=False,
    int? count=Mean, float? real=2, str? text="", ScalarType? dtype=half, Device? device=None,
    Stream? stream=None, Layout? layout=strided, MemoryFormat? format=contiguous_format,
    int[2]? ints=3, Tensor[]? tensors=[]) -> ()
  kernel: probe/optional

- <<: *probe
  func: >-
    lists(Tensor[] tensors, Tensor?[] holes=[], Scalar[] scalars=[True, -2, 0.5],
    bool[3] flags=[True,False,True], int[2] ints=7, float[2] reals=[1, 2.5],
    str[] texts=['a', "b"]) -> ()
  kernel: probe/lists

- <<: *probe
  func: _stamp_(Tensor(a!)[] tensors, Scalar value) -> ()
  kernel: probe/stamp
  cname: set_first_elements

- <<: *probe
  func: facts(Tensor self) -> (Scalar first, bool is_contiguous, int count, float half_count, ScalarType dtype, Device device)
  kernel: probe/facts

- <<: *probe
  func: rows(Tensor(a -> *) self) -> Tensor(a)[]
  cname: each_row
  kernel: probe/rows

- func: cell(Tensor self, Tensor other, ScalarType? dtype=None) -> ScalarType
  kernel: probe/cell
  cpu: [int8, int64]

- func: cell.other(Tensor self, Tensor other, ScalarType? dtype=None) -> ScalarType
  kernel: probe/cell
  dispatch: other
  cpu: [int8]

- func: cell.dtype(Tensor self, Tensor other, ScalarType? dtype=None) -> ScalarType
  kernel: probe/cell
  dispatch: dtype
  cpu: [int64, bool]

- <<: *probe
  func: blank(int[] size, *, ScalarType? dtype=None) -> Tensor
  kernel: probe/blank

- func: evens(Tensor self) -> Tensor
  kernel: probe/evens
  cpu: [int64]
