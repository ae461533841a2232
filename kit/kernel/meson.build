# The functions of <opweave/kernel.h>. Each outside library links its own hidden copy, with those
# parts of Opweave that need no runtime.
kit_casts = []
foreach isa, args : {'portable': []} + isa_args
  isa_macros = ['-DOWK_TARGET=' + isa, '-DOWK_FOR_' + isa.to_upper()]
  kit_casts += static_library(
    'casts_' + isa,
    'casts.c',
    generated_headers,
    c_args: [args, cpu_kernel_args, isa_macros, '-UOWK_IS_SMALL'],
    override_options: cpu_optimization,
    pic: true,
    kwargs: kit_options,
  )
endforeach

kit_calls = static_library(
  'calls',
  custom_target(
    output: 'operators.c',
    command: [generator, 'kit-calls', registry_args],
    capture: true,
    depend_files: generator_inputs,
  ),
  generated_headers,
  c_args: kit_source_include,
  override_options: ['optimization=1'],
  pic: true,
  kwargs: kit_options,
)

kit_parts += {
  'opweave-kit': static_library(
    'opweave-kit',
    'blocks.c',
    'calls.c',
    'context.c',
    'mapping.c',
    'mapping_cpu.c',
    'rows.c',
    'tensors.c',
    'values.c',
    '../../kernels/lib/slices/slices.c',
    '../../runtime/dispatch/value.c',
    '../../runtime/tensor/loop.c',
    '../../runtime/tensor/makers.c',
    generated_headers,
    c_args: [kit_source_include, runtime_args, '-DOWK_MAX_OPERANDS=6', '-UOWK_IS_SMALL'],
    link_whole: [kit_casts, kit_calls],
    override_options: ['optimization=2'],
    pic: true,
    install: true,
    kwargs: kit_options,
  ),
}
