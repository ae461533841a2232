specialised_on: compute
uses: [lib/patches]
sources:
  shared: [shapes.c]
  cpu: [cpu/fold.c]
  cuda: [cuda/fold.cu]
kernels:
  im2col:
    signature: >-
      (Tensor self, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor
  col2im:
    signature: >-
      (Tensor self, int[2] output_size, int[2] kernel_size, int[2] dilation, int[2] padding,
      int[2] stride) -> Tensor
