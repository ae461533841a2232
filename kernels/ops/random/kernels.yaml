uses: [lib/arrays, lib/random]
sources:
  shared: [shapes.c, distributions.c]
  cpu: [kernels.c, cpu/fill.c, cpu/masks.c]
  cuda: [kernels.c, cuda/fill.cu, cuda/masks.cu, cuda/permutation.cu]
kernels:
  rand:
    signature: (int[] size, ScalarType? dtype, Device? device) -> Tensor
    kinds: &fractional [float, complex]
  rand_generator:
    signature: (int[] size, Generator? generator, ScalarType? dtype, Device? device) -> Tensor
    kinds: *fractional
  rand_like:
    signature: (Tensor self, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *fractional
    <<: &like {pointwise: true, crosses_devices: true}
  rand_like_generator:
    signature: (Tensor self, Generator? generator, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *fractional
    <<: *like
  uniform_in_place:
    signature: (Tensor(a!) self, float from, float to, Generator? generator) -> Tensor(a!)
    kinds: *fractional

  randn:
    signature: (int[] size, ScalarType? dtype, Device? device) -> Tensor
    kinds: *fractional
  randn_generator:
    signature: (int[] size, Generator? generator, ScalarType? dtype, Device? device) -> Tensor
    kinds: *fractional
  randn_like:
    signature: (Tensor self, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *fractional
    <<: *like
  randn_like_generator:
    signature: (Tensor self, Generator? generator, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *fractional
    <<: *like
  normal_in_place:
    signature: (Tensor(a!) self, float mean, float std, Generator? generator) -> Tensor(a!)
    kinds: *fractional
  exponential_in_place:
    signature: (Tensor(a!) self, float lambd, Generator? generator) -> Tensor(a!)
    kinds: [float]

  randint:
    signature: (int high, int[] size, ScalarType? dtype, Device? device) -> Tensor
    kinds: &real [bool, unsigned, signed, float]
  randint_generator:
    signature: (int high, int[] size, Generator? generator, ScalarType? dtype, Device? device) -> Tensor
    kinds: *real
  randint_low:
    signature: (int low, int high, int[] size, ScalarType? dtype, Device? device) -> Tensor
    kinds: *real
  randint_low_generator:
    signature: (int low, int high, int[] size, Generator? generator, ScalarType? dtype, Device? device) -> Tensor
    kinds: *real
  randint_like:
    signature: (Tensor self, int high, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *real
    <<: *like
  randint_like_generator:
    signature: (Tensor self, int high, Generator? generator, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *real
    <<: *like
  randint_like_low:
    signature: (Tensor self, int low, int high, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *real
    <<: *like
  randint_like_low_generator:
    signature: (Tensor self, int low, int high, Generator? generator, ScalarType? dtype, Device? device, MemoryFormat? memory_format) -> Tensor
    kinds: *real
    <<: *like
  random_in_place:
    signature: (Tensor(a!) self, Generator? generator) -> Tensor(a!)
    kinds: *real
  random_to:
    signature: (Tensor(a!) self, int to, Generator? generator) -> Tensor(a!)
    kinds: *real
  random_from:
    signature: (Tensor(a!) self, int from, int? to, Generator? generator) -> Tensor(a!)
    kinds: *real

  randperm:
    signature: (int n, ScalarType? dtype, Device? device) -> Tensor
    kinds: [unsigned, signed, float]
  randperm_generator:
    signature: (int n, Generator? generator, ScalarType? dtype, Device? device) -> Tensor
    kinds: [unsigned, signed, float]

  bernoulli:
    signature: (Tensor self, Generator? generator) -> Tensor
    kinds: [float]
    pointwise: true
  bernoulli_p:
    signature: (Tensor self, float p, Generator? generator) -> Tensor
    kinds: *real
    pointwise: true
  bernoulli_float:
    signature: (Tensor(a!) self, float p, Generator? generator) -> Tensor(a!)
    kinds: *real
  bernoulli_tensor:
    signature: (Tensor(a!) self, Tensor p, Generator? generator) -> Tensor(a!)
    kinds: *real
    pointwise: true
  native_dropout:
    signature: (Tensor input, float p, bool? train) -> (Tensor, Tensor)
    kinds: *fractional
