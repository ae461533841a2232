specialised_on: compute
kinds: [float]
uses: [lib/staging]
sources:
  shared: [shapes.c]
  cpu: [kernels.c, cpu/chunks.c, cpu/elementwise.c, cpu/likelihood.c]
  cuda: [kernels.c, cuda/loss.cu]
kernels:
  mse_loss:
    signature: (Tensor self, Tensor target, int reduction) -> Tensor
    promotes: [self, target]
  smooth_l1_loss:
    signature: (Tensor self, Tensor target, int reduction, float beta) -> Tensor
    promotes: [self, target]
  huber_loss:
    signature: (Tensor self, Tensor target, int reduction, float delta) -> Tensor
    promotes: [self, target]
  bce:
    signature: (Tensor self, Tensor target, Tensor? weight, int reduction) -> Tensor
  bce_with_logits:
    signature: (Tensor self, Tensor target, Tensor? weight, Tensor? pos_weight, int reduction) -> Tensor
    promotes: [self, target]
  mse_loss_backward:
    signature: (Tensor grad_output, Tensor self, Tensor target, int reduction) -> Tensor
    promotes: [self, target]
  smooth_l1_loss_backward:
    signature: (Tensor grad_output, Tensor self, Tensor target, int reduction, float beta) -> Tensor
    promotes: [self, target]
  huber_loss_backward:
    signature: (Tensor grad_output, Tensor self, Tensor target, int reduction, float delta) -> Tensor
    promotes: [self, target]
  bce_backward:
    signature: (Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction) -> Tensor
  nll_loss:
    signature: (Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index) -> (Tensor output, Tensor total_weight)
  nll_loss2d:
    signature: (Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index) -> (Tensor output, Tensor total_weight)
  nll_loss_backward:
    signature: (Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index, Tensor total_weight) -> Tensor
  nll_loss2d_backward:
    signature: (Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index, Tensor total_weight) -> Tensor
