# No file is named here: each family lists its own in its kernels.yaml, and lib/ has one too.
kernel_options = {
  'include_directories': internal_include,
  'implicit_include_directories': false,
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
}

kernel_libs = [
  static_library(
    'shapes',
    handwritten['shared'],
    generated_headers,
    c_args: [short_loop_args, for_size_args],
    override_options: for_size,
    kwargs: kernel_options,
  ),
]

# No kernel reads errno or the floating-point flags; without them its loops can vectorise.
cpu_kernel_args = ['-fno-math-errno', '-fno-trapping-math', '-ffp-contract=off']

# Emulated vectors take many times as long to optimise.
cpu_optimization = [get_option('emulate_avx512') ? 'optimization=1' : 'optimization=3']

cpu_sources = generated['cpu'] + handwritten['cpu']
if cpu_sources.length() > 0
  foreach isa, args : isa_args
    args += ['-DOWK_TARGET=' + isa, '-DOWK_FOR_' + isa.to_upper()]
    # Beside another instruction set, these run only on old or small processors.
    is_fallback = isa == 'portable' and isa_args.keys().length() > 1
    args += is_fallback and is_small ? ['-DOWK_IS_FALLBACK=1', for_size_args] : []
    # On Zen 3, a short loop that straddles two cache lines runs at half speed.
    args += isa == 'avx2' and not is_small ? cc.get_supported_arguments('-falign-loops=32') : []
    kernel_libs += static_library(
      isa,
      cpu_sources,
      generated_headers,
      c_args: [args, cpu_kernel_args, no_unwind_tables],
      c_pch: isa.startswith('avx') ? '../build-aux/pch/x86_intrinsics.h' : [],
      dependencies: blas_dep,
      override_options: is_fallback ? ['optimization=s'] : cpu_optimization,
      kwargs: kernel_options,
    )
  endforeach
endif

# The C half of the CUDA backend, which the test shim links too.
cuda_fronts = []
if generated['cuda'].length() + handwritten['cuda'].length() > 0
  cuda_fronts += static_library(
    'cuda_fronts',
    generated['cuda'],
    handwritten['cuda'],
    generated_headers,
    c_args: '-DOWK_TARGET=cuda',
    kwargs: kernel_options,
  )
endif

# At -Os, GCC 12 follows a path on which an operator's arguments are at address 0, and warns of it.
entry_point_args = is_small ? ['-Wno-array-bounds'] : []
entry_points = static_library(
  'operators',
  generated['shared'],
  generated_headers,
  c_args: [entry_point_args, for_size_args, has_cuda ? '-DOWK_HAS_CUDA' : []],
  override_options: for_size,
  kwargs: kernel_options,
)
operator_libs = [entry_points, kernel_libs]
if cuda_objects['kernels'].length() > 0
  operator_libs += cuda_fronts
  operator_libs += static_library('device', cuda_objects['kernels'], kwargs: kernel_options)
endif
