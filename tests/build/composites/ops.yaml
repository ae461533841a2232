- func: flat(Tensor(a) self) -> Tensor(a)
  composite: view(self, [-1])
  cpu: [all]

- func: rows(Tensor(a) self, int count) -> Tensor(a)
  composite: view(flat(self), [count, -1])
  cpu: [all]
