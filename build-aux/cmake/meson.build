# What CMake reads: for find_package, and for the top CMakeLists.txt. It is written here, so that
# building needs no CMake.
package_folder = get_option('libdir') / 'cmake' / 'opweave'

# Headers are found from the package's own folder, so that the installed tree can be moved.
include_folder = get_option('includedir')
if fs.is_absolute(package_folder)
  include_folder = get_option('prefix') / include_folder
elif not fs.is_absolute(include_folder)
  way_up = '${CMAKE_CURRENT_LIST_DIR}'
  foreach part : package_folder.split('/')
    way_up += part in ['', '.'] ? '' : '/..'
  endforeach
  include_folder = way_up / include_folder
endif

# What the static library leaves for its user to link.
static_modules = get_option('blas') != '' ? [get_option('blas')] : []
static_libraries = ['m', '-pthread']
if has_cuda
  cudart_folder = toolkit / (fs.is_dir(toolkit / 'lib64') ? 'lib64' : 'lib')
  static_libraries += [cudart_folder / 'libcudart_static.a', 'stdc++', 'dl', 'rt']
endif

foreach name : ['opweave-config.cmake', 'opweave-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'version': meson.project_version(),
      'major': major_version,
      'pointer_size': cc.sizeof('void *'),
      'include_folder': include_folder,
      'kinds': ';'.join(libraries.keys()),
      'static_modules': ';'.join(static_modules),
      'static_libraries': ';'.join(static_libraries),
    },
    install_dir: package_folder,
    install_tag: 'devel',
  )
endforeach

configure_file(
  input: 'opweave-uninstalled.cmake.in',
  output: 'opweave-uninstalled.cmake',
  configuration: {
    'type': 'shared' in libraries ? 'SHARED' : 'STATIC',
    'file': 'shared' in libraries ? 'libopweave.so.' + meson.project_version() : 'libopweave.a',
    'major': major_version,
    'headers': ';'.join(public_header_names),
    'static_modules': ';'.join(static_modules),
    'static_libraries': ';'.join(static_libraries),
  },
)
