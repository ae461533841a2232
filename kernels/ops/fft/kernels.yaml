# Not specialised on the compute type, since that of complex64 is complex128.
uses: [lib/planes, lib/slices, lib/views, lib/cufft]
sources:
  shared: [shapes.c, cpu/tables.c]
  cpu: [kernels.c, cpu/lines.c, cpu/plan.c, cpu/real.c, cpu/stockham.c]
  cuda: [kernels.c, cuda/transform.cu]
kernels:
  fft_r2c:
    signature: (Tensor self, int[] dim, int normalization, bool onesided) -> Tensor
    kinds: [bool, unsigned, signed, float]
  fft_c2r:
    signature: (Tensor self, int[] dim, int normalization, int last_dim_size) -> Tensor
    kinds: [complex]
  fft_c2c:
    signature: (Tensor self, int[] dim, int normalization, bool forward) -> Tensor
    kinds: [complex]
