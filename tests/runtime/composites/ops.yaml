
# These follow the shipped registry. Each has a form of the syntax that no shipped composite has.
- func: probe_softsign(Tensor self) -> Tensor
  composite: self / (1 + abs(self))
  cpu: [floats]

- func: probe_center(Tensor self, int dim, Tensor? weight=None) -> (Tensor scores, Tensor center)
  composite: |
    center = mean(self, [dim], keepdim=True)
    scores = self - center
    scores if weight is None else scores * weight, center
  cpu: [floats]

- func: probe_nested(Tensor self, bool negates) -> Tensor
  composite: -probe_softsign(self) if negates else probe_center(self, -1)[0]
  cpu: [floats]

- func: probe_step_(Tensor(a!) self, Tensor grad, float? rate=None) -> Tensor(a!)
  composite: add_(self, grad * grad, alpha=1 if rate is None else rate)
  cpu: [floats]

- func: probe_padded(Tensor self, Tensor[] others) -> Tensor
  composite: cat([full(self.shape, -inf, dtype=self.dtype), 2 - self, cat(others) * 3])
  cpu: [floats]

- func: probe_halves(Tensor(a) self, int half) -> Tensor(a)[]
  composite: split_with_sizes(view(self, [-1]), [half, half])
  cpu: [all]

- func: probe_above(Tensor self) -> Tensor
  composite: nonzero(self > _local_scalar_dense(max(self, 0)[1]))
  cpu: [int64]

- func: probe_renamed(Tensor input, int axis) -> (Tensor, Tensor)
  composite: max(input, axis)
  cpu: [int64]
