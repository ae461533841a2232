# A second library, for the tests alone: the same objects and .cu files, over the shim and not CUDA.
if not get_option('shim')
  subdir_done()
endif
add_languages('cpp', native: false)

sanitizers = '@0@'.format(get_option('b_sanitize'))
shim_args = ['-Wshadow', '-Wno-unknown-pragmas', '-fno-strict-aliasing', '-ffp-contract=off']
if sanitizers.contains('address')
  shim_args += '-DSHIM_ASAN'
elif sanitizers.contains('thread')
  shim_args += '-DSHIM_TSAN'
endif

# A card faults on a misaligned access, so every build of the shim must.
device_args = [shim_args, '-DOWK_TARGET=cuda']
if sanitizers.contains('undefined')
  device_args += '-fno-sanitize-recover=all'
else
  device_args += ['-fsanitize=alignment,bounds', '-fsanitize-undefined-trap-on-error']
endif

shim_options = {
  'include_directories': [include_directories('include'), internal_include],
  'implicit_include_directories': false,
  'override_options': ['cpp_std=c++17', 'optimization=' + (sanitizers == 'none' ? '2' : '1')],
}

scheduler = static_library(
  'scheduler',
  'fiber.cpp',
  'grid.cpp',
  cpp_args: [shim_args, '-fno-sanitize=all'],
  pic: true,
  kwargs: shim_options,
)
shim_lib = static_library(
  'shim',
  'api.cpp',
  'memory.cpp',
  'streams.cpp',
  cpp_args: shim_args,
  pic: true,
  kwargs: shim_options,
)

wrappers = {'library': [], 'checks': []}
foreach name, source : seam_sources + device_sources + cuda_check_sources
  wrapper = configure_file(
    input: 'wrapper.cpp.in',
    output: name + '.cpp',
    configuration: {'source': name in output_names ? name : source},
  )
  part = name in cuda_check_sources ? 'checks' : 'library'
  wrappers += {part: wrappers[part] + [wrapper]}
endforeach

shim_entry_points = entry_points
if not has_cuda
  shim_entry_points = static_library(
    'shim_operators',
    generated['shared'],
    generated_headers,
    c_args: '-DOWK_HAS_CUDA',
    kwargs: kernel_options,
  )
endif

opweave_shim = shared_library(
  'opweave-shim',
  wrappers['library'],
  generated_headers,
  objects: runtime_lib.extract_objects(runtime_sources),
  link_whole: [scheduler, shim_lib, shim_entry_points, kernel_libs, cuda_fronts],
  cpp_args: device_args,
  dependencies: [dependency('threads'), cc.find_library('m')],
  gnu_symbol_visibility: 'hidden',
  kwargs: shim_options,
)

shim_check = executable('opweave-check-shim', link_with: opweave_shim, dependencies: check_main_dep)
test(
  'operators on the shim',
  shim_check,
  args: ['--cuda', sanitizers == 'none' ? [] : '--light'],
  suite: 'shim',
  timeout: 1800,
  priority: 1,
)

cuda_check = executable(
  'cuda-check-shim',
  wrappers['checks'],
  generated['public_header'],
  link_with: opweave_shim,
  cpp_args: shim_args,
  kwargs: shim_options,
)
test('CUDA on the shim', cuda_check, suite: 'shim', timeout: 900)

planted = executable(
  'planted',
  'planted.cpp',
  link_with: [shim_lib, scheduler],
  cpp_args: device_args,
  kwargs: shim_options,
)
test('planted faults', python, args: [files('planted.py'), planted, sanitizers], suite: 'shim')
