specialised_on: compute
kinds: [float]
uses: [lib/arrays, lib/random, lib/sorting_int64]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/multinomial.c]
  cuda: [kernels.c, cuda/multinomial.cu]
kernels:
  multinomial:
    signature: (Tensor self, int num_samples, bool replacement, Generator? generator) -> Tensor
