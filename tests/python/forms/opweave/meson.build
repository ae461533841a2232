shared_module(
  '_core',
  forms_shape_rules,
  forms_generated,
  link_whole: extension_lib,
  link_with: [forms_kernels, runtime_lib],
  dependencies: system_deps,
  kwargs: forms_options + extension_naming,
)
foreach file : package_files
  fs.copyfile(file)
endforeach
