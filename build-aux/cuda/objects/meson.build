# Every .cu file, in three groups. `cuda_objects` has each group as nvcc compiles it, and
# `shim_sources` as C++ files for the shim. Both are empty where they are not wanted.
#
# Meson's own CUDA language would miss changes to headers, lose hidden visibility, and link users'
# C programs with nvcc.
cuda_paths = {
  'runtime': [
    'runtime/cuda/context.cu',
    'runtime/cuda/fault.cu',
    'runtime/cuda/pool.cu',
    'runtime/cuda/seam.cu',
  ],
  'kernels': device_paths,
  'checks': [],
}
if get_option('tests')
  cuda_paths += {
    'checks': [
      'tests/cuda/kernels.cu',
      'tests/cuda/library.cu',
      'tests/cuda/lifetimes.cu',
      'tests/cuda/main.cu',
      'tests/cuda/random.cu',
      'tests/cuda/runtime.cu',
      'tests/cuda/scatters.cu',
      'tests/cuda/selection.cu',
      'tests/cuda/streaming.cu',
    ],
  }
endif

cuda_objects = {}
shim_sources = {}
foreach group, paths : cuda_paths
  objects = []
  wrappers = []
  foreach path : paths
    name = path.replace('/', '_')
    source = generated_device_sources.get(path, meson.project_source_root() / path)
    if has_cuda
      # One generated input is enough to run the generator first; the depfile names the rest.
      objects += custom_target(
        input: [source, generated['header'][0]],
        output: name + '.o',
        depfile: name + '.d',
        command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT0@', '-o', '@OUTPUT@'],
      )
    endif
    if get_option('shim') or group == 'runtime' # which the kit's shim has too
      wrappers += configure_file(
        input: meson.project_source_root() / 'kit/shim/wrapper.cpp.in',
        output: name + '.cpp',
        configuration: {'source': path},
      )
    endif
  endforeach
  cuda_objects += {group: objects}
  shim_sources += {group: wrappers}
endforeach
