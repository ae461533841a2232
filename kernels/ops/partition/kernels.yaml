specialised_on: key
kinds: [bool, unsigned, signed, float]
uses: [lib/arrays, lib/sorting]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/partition.c, cpu/filtering.c]
  cuda: [kernels.c, cuda/partition.cu, cuda/filtering.cu]
kernels:
  partition:
    signature: (Tensor self, int[1] kth, int dim) -> Tensor
  argpartition:
    signature: (Tensor self, int[1] kth, int dim) -> Tensor
  topk_unsorted:
    signature: (Tensor self, int k, int dim, bool largest) -> (Tensor, Tensor)
