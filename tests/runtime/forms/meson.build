# The runtime, with the registry in this folder in place of the project's.
subdir('generated')

forms_options = {
  'include_directories': include_directories('generated', '.', '../../..', '../../../runtime/include'),
  'implicit_include_directories': false,
}

forms_kernels = []
foreach isa : isa_args.keys()
  forms_kernels += static_library(
    'forms_' + isa,
    'kernels/probe/evens.c',
    forms_headers,
    c_args: '-DOWK_TARGET=' + isa,
    kwargs: forms_options,
  )
endforeach

forms_shape_rules = files('kernels/probe/arguments.c', 'kernels/probe/results.c')
forms_tests = executable(
  'forms-tests',
  forms_shape_rules,
  'test_arguments.c',
  'test_results.c',
  forms_generated,
  link_with: [forms_kernels, runtime_support, runtime_lib],
  dependencies: [criterion, system_deps],
  kwargs: forms_options,
)
test('forms', forms_tests, suite: 'runtime', timeout: 300)
