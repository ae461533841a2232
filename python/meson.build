# The Python package. It is also laid out in the build folder, so that PYTHONPATH=BUILD/python
# finds it with nothing installed.
extension_lib = static_library(
  'extension',
  'extension/arena.c',
  'extension/arguments.c',
  'extension/binding.c',
  'extension/buffer.c',
  'extension/errors.c',
  'extension/export.c',
  'extension/function.c',
  'extension/import.c',
  'extension/module.c',
  'extension/results.c',
  'extension/tensor.c',
  generated['public_header'],
  dependencies: python.dependency().partial_dependency(compile_args: true, includes: true).as_system(),
  include_directories: internal_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# The library is linked in and hidden, so that it cannot clash with another copy in the process.
extension_options = {
  'name_prefix': '',
  'name_suffix': 'abi3.so',
  'link_args': [
    '-Wl,--gc-sections',
    '-Wl,--version-script=' + meson.current_source_dir() / 'extension/exports.map',
  ],
  'dependencies': system_deps,
}
package_files = [
  '__init__.py',
  '_conversions.py',
  '_core.pyi',
  '_operators.py',
  '_registry.py',
  '_tensor.py',
  '_types.pyi',
  'cuda.py',
  'errors.py',
  'py.typed',
]
subdir('opweave')

# opweave-gen, with what it must know of the built-in kernels.
install_subdir(
  meson.project_source_root() / 'codegen/opweave_gen',
  install_dir: python.get_install_dir(),
  exclude_directories: '__pycache__',
  install_tag: 'python-runtime',
)
foreach path : generator_inputs
  if fs.name(path) == 'kernels.yaml'
    python.install_sources(path, subdir: 'opweave_gen/kernels' / fs.name(fs.parent(path)))
  endif
endforeach
