# Each target runs on seeded inputs as a test. Under Clang it can also be built for libFuzzer.
foreach name, sources : {'calls': ['calls.c', 'tensors.c'], 'dlpack': ['dlpack.c']}
  target = static_library(
    'fuzz-' + name,
    sources,
    'fuzz.c',
    dependencies: opweave_dep,
    kwargs: check_options,
  )
  fuzz_options = {'link_whole': target, 'dependencies': opweave_dep}
  seeded = executable('seeded-' + name, 'seeded.c', kwargs: fuzz_options)
  test('seeded ' + name, seeded, args: ['0', '200000'], suite: 'fuzz', timeout: 300)
  if cc.get_id() == 'clang'
    executable(
      'fuzz-' + name,
      link_args: '-fsanitize=fuzzer',
      build_by_default: false,
      kwargs: fuzz_options,
    )
  endif
endforeach
