# The checks that are CUDA's alone. The shim builds them too; ./dev gpu runs this build of them.
cuda_check_sources = {}
foreach name : ['kernels.cu', 'main.cu', 'runtime.cu']
  cuda_check_sources += {'check_' + name: meson.current_source_dir() / name}
endforeach
if not has_cuda
  subdir_done()
endif

cuda_check_objects = []
foreach name, source : cuda_check_sources
  cuda_check_objects += custom_target(
    input: [source, generated['header'][0]],
    output: name + '.o',
    depfile: name + '.d',
    kwargs: nvcc_object,
  )
endforeach
executable(
  'cuda-check',
  cuda_check_objects,
  link_args: '-lstdc++',
  link_language: 'c',
  dependencies: [opweave_dep, system_deps],
  build_by_default: false,
)
