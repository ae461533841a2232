# The command opweave-gen: one to install, and one for a project that has Opweave as a subproject.

# The generator finds its package from its own folder, so that the installed tree can be moved.
generator_folder = get_option('datadir') / 'opweave'
way_to_generator = get_option('prefix') / generator_folder
if not fs.is_absolute(get_option('bindir')) and not fs.is_absolute(generator_folder)
  way_to_generator = generator_folder
  foreach part : get_option('bindir').split('/')
    way_to_generator = (part in ['', '.'] ? '' : '../') + way_to_generator
  endforeach
endif
configure_file(
  input: 'opweave-gen.in',
  output: 'opweave-gen',
  configuration: {'python': python.full_path(), 'package_folder': way_to_generator},
  install_dir: get_option('bindir'),
)
configure_file(
  input: 'opweave-gen.in',
  output: 'opweave-gen-uninstalled',
  configuration: {
    'python': python.full_path(),
    'package_folder': meson.project_source_root() / 'codegen',
  },
)
install_subdir(
  meson.project_source_root() / 'codegen/opweave_gen',
  install_dir: generator_folder,
  exclude_directories: '__pycache__',
)
foreach folder, path : kernel_catalogue
  install_data(path, install_dir: generator_folder / 'opweave_gen' / folder)
endforeach
install_data(meson.project_source_root() / 'ops.yaml', install_dir: generator_folder / 'opweave_gen')
