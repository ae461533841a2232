specialised_on: compute
kinds: [float]
uses: [lib/planes]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/distance.c]
  cuda: [kernels.c, cuda/distance.cu]
kernels:
  cdist:
    signature: (Tensor x1, Tensor x2, float p, int? compute_mode) -> Tensor
  pdist:
    signature: (Tensor self, float p) -> Tensor
