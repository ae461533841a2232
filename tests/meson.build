# Harness and references. They link to nothing, so that any build of the library can be checked.
check_options = {
  'include_directories': internal_include,
  'implicit_include_directories': false,
}
check_headers = generated['public_header'] + generated['check_header']

checks_lib = static_library(
  'checks',
  'cases/arithmetic.c',
  'cases/attention.c',
  'cases/case.c',
  'cases/convolution.c',
  'cases/fft.c',
  'cases/images.c',
  'cases/moving.c',
  'cases/ordering.c',
  'cases/pointwise.c',
  'cases/random.c',
  'cases/training.c',
  'cases/scratch.c',
  'cases/reductions.c',
  'reference/common_samples.c',
  'reference/draws.c',
  'reference/foreach.c',
  'reference/images.c',
  'reference/indexing.c',
  'reference/indexing_samples.c',
  'reference/ordering.c',
  'reference/ordering_samples.c',
  'reference/parts.c',
  'reference/pointwise.c',
  'reference/pointwise_samples.c',
  'reference/promotion.c',
  'reference/quantiles.c',
  'reference/rules.c',
  'reference/slicing.c',
  handwritten['reference'],
  generated['check'],
  check_headers,
  objects: harness_lib.extract_all_objects(recursive: false),
  # A reference's arithmetic rounds as it is written. It is most of a test's time, and sanitizers
  # are there for the library and the harness.
  c_args: ['-ffp-contract=off', '-O2', '-fno-sanitize=all'],
  override_options: ['optimization=2'],
  pic: false,
  kwargs: check_options,
)

# With any library, this makes a program that needs no Criterion.
check_main_dep = declare_dependency(
  sources: [files('harness/main.c'), check_headers],
  include_directories: internal_include,
  link_with: checks_lib,
  dependencies: system_deps,
)
opweave_check = executable('opweave-check', dependencies: [check_main_dep, opweave_dep])

# The instruction sets that a test can ask for here. Most processors have all but AVX-512.
runnable_isas = []
foreach isa : isa_args.keys()
  if isa != 'avx512' or isa_args.keys().length() == 1
    runnable_isas += isa
  elif cc.get_define('__AVX512VL__', args: meson.is_cross_build() ? [] : '-march=native') != ''
    runnable_isas += isa
  endif
endforeach

plainest_isa = '-DPLAINEST_ISA="@0@"'.format('portable' in isa_args ? 'portable' : targets[0])
criterion = dependency('criterion', required: get_option('criterion'))
if criterion.found()
  operator_tests = executable(
    'operator-tests',
    'cases/criterion_cases.c',
    'harness/criterion_test.c',
    'harness/test_harness.c',
    generated['criterion'],
    check_headers,
    c_args: plainest_isa,
    link_with: checks_lib,
    dependencies: [criterion, opweave_dep, system_deps],
    kwargs: check_options,
  )
  test('operators', operator_tests, suite: 'operators', timeout: 1800)
  subdir('runtime')
else
  foreach isa : runnable_isas
    test(isa, opweave_check, env: {'OPWEAVE_ISA': isa}, suite: 'operators', timeout: 600)
  endforeach
endif

subdir('accuracy')
subdir('cpp')
subdir('fuzz')
subdir('host')
subdir('large')
subdir('simd')
subdir('cuda')
subdir('shim')
if get_option('python')
  subdir('python')
endif
