uses: [lib/separable]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/nearest.c]
  cuda: [kernels.c, cuda/nearest.cu]
kernels:
  upsample_nearest1d:
    signature: (Tensor self, int[1] output_size, float? scales) -> Tensor
  upsample_nearest1d_backward:
    signature: (Tensor grad_output, int[1] output_size, int[3] input_size, float? scales) -> Tensor
    kinds: [float, complex]
  upsample_nearest2d:
    signature: (Tensor self, int[2] output_size, float? scales_h, float? scales_w) -> Tensor
  upsample_nearest2d_vec:
    signature: (Tensor input, int[]? output_size, float[]? scale_factors) -> Tensor
  upsample_nearest2d_backward:
    signature: (Tensor grad_output, int[2] output_size, int[4] input_size, float? scales_h, float? scales_w) -> Tensor
    kinds: [float, complex]
  upsample_nearest3d:
    signature: (Tensor self, int[3] output_size, float? scales_d, float? scales_h, float? scales_w) -> Tensor
  upsample_nearest3d_backward:
    signature: (Tensor grad_output, int[3] output_size, int[5] input_size, float? scales_d, float? scales_h, float? scales_w) -> Tensor
    kinds: [float, complex]
  upsample_nearest_exact1d:
    signature: (Tensor self, int[1] output_size, float? scales) -> Tensor
  upsample_nearest_exact1d_backward:
    signature: (Tensor grad_output, int[1] output_size, int[3] input_size, float? scales) -> Tensor
    kinds: [float, complex]
  upsample_nearest_exact2d:
    signature: (Tensor self, int[2] output_size, float? scales_h, float? scales_w) -> Tensor
  upsample_nearest_exact2d_backward:
    signature: (Tensor grad_output, int[2] output_size, int[4] input_size, float? scales_h, float? scales_w) -> Tensor
    kinds: [float, complex]
  upsample_nearest_exact3d:
    signature: (Tensor self, int[3] output_size, float? scales_d, float? scales_h, float? scales_w) -> Tensor
  upsample_nearest_exact3d_backward:
    signature: (Tensor grad_output, int[3] output_size, int[5] input_size, float? scales_d, float? scales_h, float? scales_w) -> Tensor
    kinds: [float, complex]
  upsample_linear1d:
    signature: (Tensor self, int[1] output_size, bool align_corners, float? scales) -> Tensor
    kinds: [unsigned, signed, float, complex]
  upsample_linear1d_backward:
    signature: (Tensor grad_output, int[1] output_size, int[3] input_size, bool align_corners, float? scales) -> Tensor
    kinds: [float, complex]
  upsample_bilinear2d:
    signature: (Tensor self, int[2] output_size, bool align_corners, float? scales_h, float? scales_w) -> Tensor
    kinds: [unsigned, signed, float, complex]
  upsample_bilinear2d_vec:
    signature: (Tensor input, int[]? output_size, bool align_corners, float[]? scale_factors) -> Tensor
    kinds: [unsigned, signed, float, complex]
  upsample_bilinear2d_backward:
    signature: (Tensor grad_output, int[2] output_size, int[4] input_size, bool align_corners, float? scales_h, float? scales_w) -> Tensor
    kinds: [float, complex]
  upsample_trilinear3d:
    signature: (Tensor self, int[3] output_size, bool align_corners, float? scales_d, float? scales_h, float? scales_w) -> Tensor
    kinds: [unsigned, signed, float, complex]
  upsample_trilinear3d_backward:
    signature: (Tensor grad_output, int[3] output_size, int[5] input_size, bool align_corners, float? scales_d, float? scales_h, float? scales_w) -> Tensor
    kinds: [float, complex]
