specialised_on: compute
kinds: [float]
uses: [lib/arrays, lib/random]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/sampling.c]
  cuda: [kernels.c, cuda/sampling.cu]
kernels:
  sample_logits:
    signature: (Tensor self, float temperature, int top_k, float top_p, float min_p, Generator? generator) -> Tensor
  sample_logits_by_row:
    signature: (Tensor self, Tensor? temperature, Tensor? top_k, Tensor? top_p, Tensor? min_p, Tensor? seed, Tensor? offset, Generator? generator) -> Tensor
