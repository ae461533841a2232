if not add_languages('cpp', native: false, required: false)
  subdir_done()
endif

wrapper_check = executable(
  'wrapper-check',
  'wrapper.cpp',
  cpp_args: ['-Wall', '-Wextra', '-Wpedantic', '-Wshadow', '-Wconversion', '-Werror'],
  override_options: ['cpp_std=c++17', 'optimization=0'],
  dependencies: opweave_dep,
  build_by_default: is_whole,
)
if is_whole
  test('the C++ wrapper', wrapper_check, suite: 'runtime')
endif
