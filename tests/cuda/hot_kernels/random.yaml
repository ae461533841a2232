- objects: "*random_cuda_fill*"
  kernels: (reals|flags)_kernel<unsigned (int|short)>
  narrow_loads: It reads nothing.

- objects: "*random_cuda_masks*"
  kernels: dropout_kernel<unsigned int>

- objects: sampling_cuda_sampling_float32*
  kernels: sample_kernel
  has: [SHFL]
  fp64: A thread adds up its weights in double, once for every 16 or 32 of them.
