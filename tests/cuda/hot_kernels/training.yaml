- objects: channel_norm_cuda_channel_norm_float32
  kernels: (chunk_sums|whole_rows|position_sums)_kernel<.*, [48]>
  fp64: Sums over a channel or a row are kept in double.

- objects: channel_norm_cuda_channel_norm_float32
  kernels: results_kernel<.*, [48]>
  has: [STG.E.128]

- objects: loss_cuda_loss_float32
  kernels: elementwise_kernel
  has: [STG.E.128]
  fp64: Terms are added in double.

- objects: embedding_bag_cuda_bags_float32
  kernels: reduce_kernel<.*, [48]>
  has: [STG.E.128]
  fp64: A mean is kept in double. A sum is not.
