- func: sliding_median(Tensor self, int window, int dim=-1) -> (Tensor values, Tensor indices)
  doc: The lower median of each run of `window` elements along a dimension, and its index.
  kernel: sliding_median/sliding_median
  cpu: [float32]
  cpu_bfloat16: true
  cuda: [float32, bfloat16]
