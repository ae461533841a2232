is_run = is_whole or get_option('emulate_avx512') or meson.is_cross_build()
foreach isa, args : isa_args
  simd_check = executable(
    'simd_check_' + isa,
    'check.c',
    generated_headers,
    c_args: [args, '-DOWK_FOR_' + isa.to_upper(), '-DISA="@0@"'.format(isa)],
    include_directories: internal_include,
    link_with: opweave,
    dependencies: system_deps,
    build_by_default: is_run,
  )
  if is_run and isa in runnable_isas
    test(isa, simd_check, env: {'OPWEAVE_ISA': isa}, suite: 'simd')
  endif
endforeach
