executable(
  'floor',
  'floor.c',
  dependencies: [opweave_dep, system_deps],
  override_options: ['optimization=3'],
  build_by_default: get_option('tests') and is_whole,
)
