- objects: attention_cuda_attention_float32*
  kernels: (forward|backward)_kernel<plain_cores>
  has: [SHFL, FFMA]

# Below sm_80 these have no products, and never run.
- objects: attention_cuda_attention_float32*
  kernels: (forward|backward)_kernel<tensor_cores
  may_spill_below: 80
