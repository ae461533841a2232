# The seam to NVIDIA's cuBLAS, compiled once for all compute types. It serves the matmul family.
sources:
  cuda: [cublas.cu]
