uses: [lib/separable]
sources:
  shared: [shapes.c, cpu/plain.c]
  cpu: [kernels.c, cpu/maximum.c, cpu/gradient.c]
  cuda: [kernels.c, cuda/pool.cu]
kernels:
  avg_pool1d:
    signature: (Tensor self, int[1] kernel_size, int[1] stride, int[1] padding, bool ceil_mode, bool count_include_pad) -> Tensor
    kinds: [unsigned, signed, float, complex]
  avg_pool2d:
    signature: (Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
    kinds: [unsigned, signed, float, complex]
  avg_pool2d_backward:
    signature: (Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
    kinds: [float, complex]
  avg_pool3d:
    signature: (Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
    kinds: [unsigned, signed, float, complex]
  avg_pool3d_backward:
    signature: (Tensor grad_output, Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, bool ceil_mode, bool count_include_pad, int? divisor_override) -> Tensor
    kinds: [float, complex]
  adaptive_avg_pool1d:
    signature: (Tensor self, int[1] output_size) -> Tensor
    kinds: [float, complex]
  adaptive_avg_pool2d:
    signature: (Tensor self, int[2] output_size) -> Tensor
    kinds: [float, complex]
  adaptive_avg_pool2d_backward:
    signature: (Tensor grad_output, Tensor self) -> Tensor
    kinds: [float, complex]
  adaptive_avg_pool3d:
    signature: (Tensor self, int[3] output_size) -> Tensor
    kinds: [float, complex]
  adaptive_avg_pool3d_backward:
    signature: (Tensor grad_output, Tensor self) -> Tensor
    kinds: [float, complex]
  max_pool2d:
    signature: (Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, int[2] dilation, bool ceil_mode) -> (Tensor, Tensor)
    kinds: [bool, unsigned, signed, float]
  max_pool2d_backward:
    signature: (Tensor grad_output, Tensor self, int[2] kernel_size, int[2] stride, int[2] padding, int[2] dilation, bool ceil_mode, Tensor indices) -> Tensor
    kinds: [float]
  max_pool3d:
    signature: (Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, int[3] dilation, bool ceil_mode) -> (Tensor, Tensor)
    kinds: [bool, unsigned, signed, float]
  max_pool3d_backward:
    signature: (Tensor grad_output, Tensor self, int[3] kernel_size, int[3] stride, int[3] padding, int[3] dilation, bool ceil_mode, Tensor indices) -> Tensor
    kinds: [float]
  adaptive_max_pool2d:
    signature: (Tensor self, int[2] output_size) -> (Tensor, Tensor)
    kinds: [bool, unsigned, signed, float]
  adaptive_max_pool2d_backward:
    signature: (Tensor grad_output, Tensor self, Tensor indices) -> Tensor
    kinds: [float]
  adaptive_max_pool3d:
    signature: (Tensor self, int[3] output_size) -> (Tensor, Tensor)
    kinds: [bool, unsigned, signed, float]
  adaptive_max_pool3d_backward:
    signature: (Tensor grad_output, Tensor self, Tensor indices) -> Tensor
    kinds: [float]
