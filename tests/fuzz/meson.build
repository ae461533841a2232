# Each target runs on seeded inputs as a test. Under Clang it can also be built for libFuzzer.
is_clang = cc.get_id() == 'clang'
fuzz_sources = {'calls': ['arguments.c', 'calls.c', 'regions.c', 'tensors.c'], 'dlpack': ['dlpack.c']}
foreach name, sources : fuzz_sources
  target = static_library(
    'fuzz-' + name,
    sources,
    'fuzz.c',
    c_args: is_clang ? '-fno-sanitize=fuzzer-no-link' : [], # only the library's coverage counts
    dependencies: opweave_dep,
    kwargs: check_options,
  )
  fuzz_options = {'link_whole': target, 'dependencies': opweave_dep}
  seeded = executable('seeded-' + name, 'seeded.c', kwargs: fuzz_options)
  test('seeded ' + name, seeded, args: ['0', '50000'], suite: 'fuzz', timeout: 300)
  if is_clang
    executable(
      'fuzz-' + name,
      'mutator.c',
      link_args: '-fsanitize=fuzzer',
      build_by_default: false,
      kwargs: fuzz_options,
    )
  endif
endforeach
