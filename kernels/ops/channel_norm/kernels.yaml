# Batch and group norm, and the backward step of every normalisation.
specialised_on: compute
kinds: [float]
uses: [lib/staging]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/tiles.c]
  cuda: [kernels.c, cuda/channel_norm.cu]
kernels:
  batch_norm:
    signature: (Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  batch_norm_legit:
    signature: (Tensor input, Tensor? weight, Tensor? bias, Tensor(a!) running_mean, Tensor(b!) running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  batch_norm_no_stats:
    signature: (Tensor input, Tensor? weight, Tensor? bias, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  batch_norm_no_training:
    signature: (Tensor input, Tensor? weight, Tensor? bias, Tensor running_mean, Tensor running_var, float momentum, float eps) -> (Tensor, Tensor, Tensor)
  batch_norm_backward:
    signature: (Tensor grad_out, Tensor input, Tensor? weight, Tensor? running_mean, Tensor? running_var, Tensor? save_mean, Tensor? save_invstd, bool train, float eps, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  group_norm:
    signature: (Tensor input, Tensor? weight, Tensor? bias, int N, int C, int HxW, int group, float eps) -> (Tensor, Tensor, Tensor)
  group_norm_backward:
    signature: (Tensor grad_out, Tensor input, Tensor mean, Tensor rstd, Tensor? weight, int N, int C, int HxW, int group, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  layer_norm_backward:
    signature: (Tensor grad_out, Tensor input, int[] normalized_shape, Tensor mean, Tensor rstd, Tensor? weight, Tensor? bias, bool[3] output_mask) -> (Tensor, Tensor, Tensor)
  softmax_backward:
    signature: (Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
  log_softmax_backward:
    signature: (Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
