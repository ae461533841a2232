# Composites that follow the shipped registry. Only their own files are compiled, against the library.
probes = ['softsign', 'center', 'nested', 'step_', 'padded', 'halves', 'above', 'renamed']
probe_names = []
probe_sources = []
foreach probe : probes
  probe_names += 'probe_' + probe
  probe_sources += f'op_probe_@probe@.c'
endforeach

probe_registry = custom_target(
  input: [meson.project_source_root() / 'ops.yaml', 'ops.yaml'],
  output: 'joined.yaml',
  command: ['cat', '@INPUT@'],
  capture: true,
)
probe_files = custom_target(
  'generate_probes',
  input: probe_registry,
  output: [probe_sources, 'opweave_ops.h'],
  command: [generator, 'generate', '@INPUT@', '--ops', ','.join(probe_names), '--output', '@OUTDIR@'],
  depend_files: generator_inputs,
)

composite_tests = executable(
  'composite-tests',
  'test_composites.c',
  probe_files,
  include_directories: include_directories('.', '../../..', '../../../runtime/include'),
  implicit_include_directories: false,
  link_with: runtime_support,
  link_whole: [runtime_lib, operator_libs],
  dependencies: [criterion, system_deps],
  build_by_default: is_whole,
)
if is_whole
  test('composites', composite_tests, suite: 'runtime', timeout: 300)
endif
