# The seam to NVIDIA's CUB, compiled once for all widths. It has no kernels of its own.
sources:
  cuda: [radix_sort.cu]
