project('smooth', 'c', version: '0.1.0', default_options: ['c_std=c11', 'buildtype=release'])
kit = dependency('opweave-kit', fallback: 'opweave', default_options: ['kit=enabled'])
rules = meson.current_source_dir() / 'generated'
run_command(kit.get_variable('generator'), 'rules', rules, check: true)
operator_avx512 = true
subdir('generated')
executable('despike', 'despike.c', dependencies: operators_dep)
