- objects: "*separable_cuda_sum"
  kernels: sum_windows_kernel<.*, true, (true|false)>
  fp64: The coordinates of float64 images, in a branch that other dtypes never take.

- objects: "*separable_cuda_sum"
  kernels: sum_windows_kernel<.*, false, (true|false)>
  narrow_loads: With few channels, a window starts at any element.
  fp64: The same branch.

- objects: "*pool_cuda_pool"
  kernels: (max_pool|route_gradients)_kernel<\(ow_dtype\)1[234], true>

- objects: "*upsample_cuda_nearest"
  kernels: copy_nearest_kernel<owk_word16>
  fp64: The same branch.

- objects: grid_cuda_sample_float32
  kernels: sample_grid_kernel
  narrow_loads: A point's pixels are anywhere.

- objects: distance_cuda_distance_float32
  kernels: distances_kernel<\(owk_distance_norm\)[0-3]>
  narrow_loads: Each element is loaded once for 64 terms.
