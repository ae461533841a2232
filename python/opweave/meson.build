package_files = files(
  '__init__.py',
  '_adapters.py',
  '_arithmetic.py',
  '_conversions.py',
  '_core.pyi',
  '_distinct.py',
  '_exchange.py',
  '_generators.py',
  '_masked.py',
  '_operators.py',
  '_registry.py',
  '_slim.py',
  '_specs.py',
  '_tensor.py',
  '_types.pyi',
  'cuda.py',
  'errors.py',
  'py.typed',
)
python.install_sources(package_files, subdir: 'opweave')
package_options = {
  'install': true,
  'install_dir': python.get_install_dir() / 'opweave',
  'install_tag': 'python-runtime',
}

python_package = [
  # The library is linked in and hidden, so that it cannot clash with another copy in the process.
  shared_module(
    '_core',
    link_whole: [extension_lib, runtime_lib, operator_libs],
    link_args: ['-Wl,--gc-sections', '-Wl,--version-script=' + extension_exports],
    dependencies: system_deps,
    kwargs: extension_naming + package_options,
  ),
  custom_target(
    output: '_operators.pyi',
    command: [generator, 'stubs', registry_args],
    capture: true,
    depend_files: generator_inputs,
    kwargs: package_options,
  ),
]
foreach file : package_files
  python_package += fs.copyfile(file)
endforeach
subdir('ndimage')
subdir('numpy')
subdir('stats')
subdir('torch')
alias_target('python-package', python_package)
