# libcublas.so.0, for the plain flavour of the shim. The other has none, and so runs every product
# on the tiled kernel.
cublas_dep = declare_dependency(
  sources: files('keep.cpp'),
  include_directories: internal_include,
  compile_args: '-DSHIM_HAS_CUBLAS',
  link_with: shared_library(
    'cublas',
    'stand_in.cpp',
    generated_headers,
    soversion: '0',
    link_with: shim_library,
    cpp_args: shim_args,
    kwargs: shim_options,
  ),
)

foreach name, libraries : {'with-cublas': [cublas_dep], 'without-cublas': []}
  program = executable(
    'products-' + name,
    'check.cpp',
    generated['public_header'],
    link_with: shim_library,
    dependencies: libraries,
    cpp_args: shim_args,
    kwargs: shim_options + {'build_by_default': is_whole},
  )
  if is_whole
    test('products ' + name, program, suite: 'shim')
  endif
endforeach
