# No file is named here: each family lists its own in its kernels.yaml.
kernel_options = {
  'include_directories': internal_include,
  'implicit_include_directories': false,
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
}

operator_libs = [
  static_library(
    'operators',
    generated['shared'],
    handwritten['shared'],
    generated_headers,
    kwargs: kernel_options,
  ),
]

# No kernel reads errno or the floating-point flags; without them its loops can vectorise.
cpu_kernel_args = ['-fno-math-errno', '-fno-trapping-math', '-ffp-contract=off']

cpu_sources = generated['cpu'] + handwritten['cpu']
if cpu_sources.length() > 0
  foreach isa, args : isa_args
    operator_libs += static_library(
      isa,
      cpu_sources,
      generated_headers,
      c_args: [args, cpu_kernel_args, '-DOWK_TARGET=' + isa, '-DOWK_FOR_' + isa.to_upper()],
      override_options: ['optimization=3'],
      kwargs: kernel_options,
    )
  endforeach
endif
