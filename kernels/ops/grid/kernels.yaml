specialised_on: compute
kinds: [float]
uses: [lib/copy]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/sample.c]
  cuda: [kernels.c, cuda/sample.cu]
kernels:
  grid_sampler_2d:
    signature: (Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor
