# These link the library's parts and not the library, so that they can reach its internals too.
runtime_support = static_library(
  'runtime_support',
  'support.c',
  generated_headers,
  dependencies: criterion,
  kwargs: check_options,
)

runtime_tests = executable(
  'runtime-tests',
  'test_allocator.c',
  'test_call.c',
  'test_dlpack.c',
  'test_host_state.c',
  'test_infer.c',
  'test_output.c',
  'test_overlap.c',
  'test_pool.c',
  'test_quota.c',
  'test_scalar.c',
  'test_scope.c',
  'test_scatter_scratch.c',
  'test_status.c',
  'test_streaming.c',
  'test_tensor.c',
  generated_headers,
  c_args: plainest_isa,
  link_with: runtime_support,
  link_whole: [runtime_lib, operator_libs],
  dependencies: [criterion, system_deps],
  build_by_default: is_whole,
  kwargs: check_options,
)
if is_whole
  test('runtime', runtime_tests, suite: 'runtime', timeout: 300)
endif

subdir('composites')
subdir('forms')
