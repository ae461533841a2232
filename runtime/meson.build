runtime_args = ['-DOWK_VERSION="@0@"'.format(meson.project_version())]
foreach isa : isa_args.keys()
  runtime_args += '-DOWK_HAS_' + isa.to_upper()
endforeach

# For code whose loops run over a few dimensions or arguments, where vectors only get in the way.
short_loop_args = cc.get_supported_arguments(
  '-fno-tree-vectorize',
  '-fno-tree-loop-distribute-patterns',
  '-fno-plt',
)

runtime_sources = files(
  'argument.c',
  'call.c',
  'call_by_name.c',
  'convert.c',
  'device.c',
  'dlpack.c',
  'dtype.c',
  'error.c',
  'geometry.c',
  'large_block.c',
  'loop.c',
  'makers.c',
  'memory.c',
  'operator.c',
  'output.c',
  'overlap.c',
  'pool.c',
  'promotion.c',
  'quota.c',
  'scalar.c',
  'scratch.c',
  'settings.c',
  'storage.c',
  'tensor.c',
  'tensor_access.c',
  'tensor_list.c',
  'text.c',
  'trace.c',
  'value.c',
  'writing.c',
)
takes_registries = not is_small or get_option('kit').enabled() or get_option('python')
runtime_sources += files(takes_registries ? 'outside.c' : 'outside_absent.c')

seam_sources = {}
foreach name : ['cuda.cu', 'cuda_fault.cu']
  seam_sources += {'runtime_' + name: meson.current_source_dir() / name}
endforeach
seam = has_cuda ? [] : files('cuda_absent.c')
foreach name, source : has_cuda ? seam_sources : {}
  seam += custom_target(
    input: [source, generated['header'][0]],
    output: name + '.o',
    depfile: name + '.d',
    kwargs: nvcc_object,
  )
endforeach

runtime_lib = static_library(
  'runtime',
  runtime_sources,
  seam,
  generated_headers,
  c_args: [runtime_args, short_loop_args],
  override_options: for_size,
  include_directories: internal_include,
  implicit_include_directories: false, # error.h and memory.h here must not hide libc's
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

install_headers(
  'include/opweave/opweave.h',
  'include/opweave/opweave_call.h',
  'include/opweave/opweave_registry.h',
  'include/opweave/opweave_runtime.h',
  'include/opweave/opweave_tensor.h',
  'include/opweave/opweave_types.h',
  subdir: 'opweave',
)
