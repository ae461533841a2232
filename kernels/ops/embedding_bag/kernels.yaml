specialised_on: compute
kinds: [float]
uses: [lib/staging, lib/cub]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/bags.c]
  cuda: [kernels.c, cuda/bags.cu]
kernels:
  embedding_bag:
    signature: &bag (Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq, int mode, bool sparse, Tensor? per_sample_weights, bool include_last_offset, int padding_idx) -> (Tensor, Tensor, Tensor, Tensor)
  embedding_bag_forward_only:
    signature: *bag
  embedding_backward:
    signature: (Tensor grad_output, Tensor indices, int num_weights, int padding_idx, bool scale_grad_by_freq) -> Tensor
