# Opweave's own dtypes, one row each. docs/dtypes.md describes the keys, which a registry's rows
# share; only these have `alias`, or are integers. A `value` is public and never changes.
- {name: bool,   value: 1, kind: bool,     size: 1, dlpack: 6}
- {name: uint8,  value: 2, kind: unsigned, size: 1, dlpack: 1}
- {name: uint16, value: 3, kind: unsigned, size: 2, dlpack: 1}
- {name: uint32, value: 4, kind: unsigned, size: 4, dlpack: 1}
- {name: uint64, value: 5, kind: unsigned, size: 8, dlpack: 1}
- {name: int8,   value: 6, kind: signed,   size: 1, dlpack: 0}
- {name: int16,  value: 7, kind: signed,   size: 2, dlpack: 0}
- {name: int32,  value: 8, kind: signed,   size: 4, dlpack: 0}
- {name: int64,  value: 9, kind: signed,   size: 8, dlpack: 0}

- {name: float8_e4m3fn, value: 10, sign: 1, exponent: 4,  mantissa: 3,  bias: 7,    nan: all_ones, infinity: false, dlpack: 10, saturates: true}
- {name: float8_e5m2,   value: 11, sign: 1, exponent: 5,  mantissa: 2,  bias: 15,   nan: ieee,     infinity: true,  dlpack: 12}
- {name: float16,       value: 12, sign: 1, exponent: 5,  mantissa: 10, bias: 15,   nan: ieee,     infinity: true,  dlpack: 2, alias: half}
- {name: bfloat16,      value: 13, sign: 1, exponent: 8,  mantissa: 7,  bias: 127,  nan: ieee,     infinity: true,  dlpack: 4}
- {name: float32,       value: 14, sign: 1, exponent: 8,  mantissa: 23, bias: 127,  nan: ieee,     infinity: true,  dlpack: 2, alias: float}
- {name: float64,       value: 15, sign: 1, exponent: 11, mantissa: 52, bias: 1023, nan: ieee,     infinity: true,  dlpack: 2, alias: double}

- {name: complex64,  value: 16, parts: float32, dlpack: 5}
- {name: complex128, value: 17, parts: float64, dlpack: 5}

- {name: float8_e4m3fnuz, value: 18, sign: 1, exponent: 4, mantissa: 3, bias: 8,   nan: negative_zero, infinity: false, dlpack: 11, opt_in: true}
- {name: float8_e5m2fnuz, value: 19, sign: 1, exponent: 5, mantissa: 2, bias: 16,  nan: negative_zero, infinity: false, dlpack: 13, opt_in: true}
- {name: float8_e8m0fnu,  value: 20, sign: 0, exponent: 8, mantissa: 0, bias: 127, nan: all_ones,      infinity: false, dlpack: 14, opt_in: true}
- {name: complex32,       value: 21, parts: float16, dlpack: 5, opt_in: true}
