# The transcendental functions, on the pointwise engine. docs/accuracy.md states their errors.
# The scalar form of a `library` function is the C library's or CUDA's. That of a `fitted` one is so
# in float64, and a polynomial of our own in float32. The vector forms are in cpu/.
# Those marked `rough` also have a shorter form in rough.h, for 16-bit floats on CUDA.
result: float
sources:
  shared: [shapes.c]
functions:
  roots.h:
    sqrt: {direct: true}
    rsqrt: {direct: true, rough: true}
  exponentials.h:
    exp: &rough {vector: [float64], rough: true}
    expm1: &fitted {vector: [float64]}
    log: *fitted
    log10: &library {slow: true, vector: [float32, float64]}
    log1p: *library
    log2: *library
    erf: {<<: *rough, kinds: &real [bool, unsigned, signed, float]}
  trigonometry.h:
    sin: *library
    cos: *library
    tan: *library
    asin: *library
    acos: *library
    atan: *library
    atan2: {<<: *library, operands: [self, other], kinds: *real}
    sinh: *library
    cosh: *library
    tanh: *rough
    asinh: *library
    acosh: *library
    atanh: *library
  activations.h:
    sigmoid: *rough
    silu: {<<: *rough, kinds: [float, complex]}
    elu: {<<: *fitted, parameters: [alpha, scale, input_scale], kinds: [float]}
    gelu_erf: {<<: *rough, kinds: [float], block: [float32]}
    gelu_tanh: {<<: *rough, kinds: [float]}
    gelu: {choice: approximate, among: {none: gelu_erf, tanh: gelu_tanh}}
    silu_backward: &gradient {<<: *fitted, operands: [grad_output, self], kinds: [float, complex]}
    elu_backward:
      <<: *fitted
      operands: [grad_output, self_or_result]
      parameters: [alpha, scale, input_scale, is_result]
      kinds: [float]
      check: true
    gelu_erf_backward: {<<: *gradient, kinds: [float]}
    gelu_tanh_backward: {<<: *gradient, kinds: [float]}
    gelu_backward: {choice: approximate, among: {none: gelu_erf_backward, tanh: gelu_tanh_backward}}
