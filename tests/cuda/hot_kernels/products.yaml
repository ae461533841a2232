- objects: lib_gemm_cuda_gemm_*32
  kernels: (few|many)_rows_kernel
