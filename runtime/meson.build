runtime_args = ['-DOWK_VERSION="@0@"'.format(meson.project_version())]
foreach isa : isa_args.keys()
  runtime_args += '-DOWK_HAS_' + isa.to_upper()
endforeach

# For code whose loops run over a few dimensions or arguments, where vectors only get in the way.
short_loop_args = cc.get_supported_arguments(
  '-fno-tree-vectorize',
  '-fno-tree-loop-distribute-patterns',
  no_plt,
)

runtime_sources = files(
  'dispatch/argument.c',
  'dispatch/call.c',
  'dispatch/call_by_name.c',
  'dispatch/composite.c',
  'dispatch/convert.c',
  'dispatch/foreach.c',
  'dispatch/infer.c',
  'dispatch/left_out.c',
  'dispatch/operator.c',
  'dispatch/output.c',
  'dispatch/promotion.c',
  'dispatch/trace.c',
  'dispatch/value.c',
  'dispatch/writing.c',
  'memory/allocator.c',
  'memory/large_block.c',
  'memory/scratch.c',
  'platform/error.c',
  'platform/settings.c',
  'platform/text.c',
  'random/generator.c',
  'tensor/access.c',
  'tensor/device.c',
  'tensor/dlpack.c',
  'tensor/dtype.c',
  'tensor/geometry.c',
  'tensor/list.c',
  'tensor/loop.c',
  'tensor/makers.c',
  'tensor/origin.c',
  'tensor/overlap.c',
  'tensor/scalar.c',
  'tensor/scope.c',
  'tensor/storage.c',
  'tensor/tensor.c',
  'threads/affinity.c',
  'threads/pool.c',
  'threads/quota.c',
)
takes_registries = not is_small or get_option('kit').enabled() or get_option('python')
runtime_sources += files(takes_registries ? 'plugin/outside.c' : 'plugin/absent.c')

runtime_lib = static_library(
  'runtime',
  runtime_sources,
  has_cuda ? cuda_objects['runtime'] : files('cuda/absent.c'),
  generated_headers,
  c_args: [runtime_args, short_loop_args, for_size_args],
  override_options: for_size,
  include_directories: internal_include,
  implicit_include_directories: false,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

install_headers(
  'include/opweave/opweave.h',
  'include/opweave/opweave.hpp',
  'include/opweave/opweave_call.h',
  'include/opweave/opweave_random.h',
  'include/opweave/opweave_registry.h',
  'include/opweave/opweave_runtime.h',
  'include/opweave/opweave_scope.h',
  'include/opweave/opweave_tensor.h',
  'include/opweave/opweave_types.h',
  subdir: 'opweave',
)
