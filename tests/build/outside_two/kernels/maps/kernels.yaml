kinds: [bool, unsigned, signed, float]
functions:
  reals.h:
    softsign: {result: float}
    blend: {operands: [self, other], mask: where, parameters: [weight]}
    exceeds: {operands: [self, other], result: bool}
  parts.h:
    imag: {kinds: [complex], result: real}
