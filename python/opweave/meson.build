python.install_sources(package_files, subdir: 'opweave')
package_options = {
  'install': true,
  'install_dir': python.get_install_dir() / 'opweave',
  'install_tag': 'python-runtime',
}

python_package = [
  shared_module(
    '_core',
    link_whole: [extension_lib, runtime_lib, operator_libs],
    kwargs: extension_options + package_options,
  ),
  custom_target(
    output: '_operators.pyi',
    command: [generator, 'stubs', registry],
    capture: true,
    depend_files: generator_inputs,
    kwargs: package_options,
  ),
]
foreach name : package_files
  python_package += fs.copyfile(name)
endforeach
alias_target('python-package', python_package)
