host_check = executable(
  'host-check',
  'host.c',
  build_by_default: is_whole,
  dependencies: [
    opweave_dep.partial_dependency(includes: true, sources: true),
    dependency('threads'),
    dependency('dl'),
  ],
)
if is_whole and 'shared' in libraries
  test('guest in a host', host_check, args: libraries['shared'], suite: 'runtime', timeout: 300)
endif
