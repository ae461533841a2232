specialised_on: compute
uses: [lib/gemm, lib/patches, lib/cudnn]
sources:
  shared: [shapes.c, passes.c, steps.c]
  cpu: [kernels.c, cpu/convolve.c, cpu/products.c, cpu/direct.c]
  cuda: [kernels.c, cuda/convolve.cu]
kernels:
  convolution:
    signature: >-
      (Tensor input, Tensor weight, Tensor? bias, int[] stride, int[] padding, int[] dilation,
      bool transposed, int[] output_padding, int groups) -> Tensor
  convolution_backward:
    signature: >-
      (Tensor grad_output, Tensor input, Tensor weight, int[]? bias_sizes, int[] stride,
      int[] padding, int[] dilation, bool transposed, int[] output_padding, int groups,
      bool[3] output_mask) -> (Tensor, Tensor, Tensor)
    kinds: [float, complex]
