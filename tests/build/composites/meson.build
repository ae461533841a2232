project('shaping', 'c', version: '0.1.0', default_options: ['c_std=c11'])
kit = dependency('opweave-kit')
run_command(kit.get_variable('generator'), 'rules', meson.current_source_dir() / 'generated', check: true)
subdir('generated')
