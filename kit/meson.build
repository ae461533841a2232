# What other projects build their own registries with: see docs/extending.md. Opweave's own tests
# use the harness and the shim too.
is_for_installing = not is_slim and not get_option('tests') and not meson.is_subproject()
has_kit = get_option('kit').disable_auto_if(not is_for_installing).allowed()

private_folder = get_option('includedir') / 'opweave' / 'private'
kit_options = {
  'include_directories': internal_include,
  'implicit_include_directories': false,
  'gnu_symbol_visibility': 'hidden',
}
# The kit's own sources include the tree's headers too, so they must not get the bundled copies.
kit_source_include = '-I' + meson.current_source_dir() / 'include'

kit_parts = {} # the libraries, under the names that dependency() finds them by
subdir('harness')
subdir('shim')
if not has_kit
  subdir_done()
endif
subdir('kernel')
subdir('generator')

bundle_headers = files('bundle_headers.py')
subdir('include/opweave/private')
install_subdir(
  'include/opweave',
  install_dir: get_option('includedir'),
  exclude_directories: 'private',
)

# Where Opweave runs its AVX-512 kernels, an outside library runs its AVX2 ones, unless it asks.
outside_isa_args = {}
foreach isa, args : isa_args
  if isa != 'avx512'
    outside_isa_args += {isa: args}
  elif get_option('isa') == 'avx512'
    outside_isa_args += {'avx2': avx2_args}
  endif
endforeach

# The parts have the same variables whether Opweave is installed or a subproject.
# Lists are joined by semicolons.
kit_variables = {
  'isas': ';'.join(outside_isa_args.keys()),
  'tested_isas': ';'.join(get_option('isa') == 'avx512' ? ['avx512'] : outside_isa_args.keys()),
  'cpu_args': ';'.join(cpu_kernel_args),
  'has_avx512': ('avx512' in isa_args).to_string(),
  'has_shim': has_shim.to_string(),
  'has_cuda': has_cuda.to_string(),
}
foreach isa, args : isa_args + outside_isa_args
  kit_variables += {isa + '_args': ';'.join(args + ['-DOW_TARGET=' + isa])}
endforeach
if has_cuda
  kit_variables += {
    'nvcc': nvcc.full_path(),
    'nvcc_args': ';'.join(nvcc_code_args),
    'cudart': cudart_folder / 'libcudart_static.a',
  }
endif
installed_variables = kit_variables + {
  'generator': '${bindir}/opweave-gen',
  'private': '${includedir}/opweave/private',
  'includes': '${includedir}',
}
kit_variables += {
  'generator': meson.current_build_dir() / 'generator/opweave-gen-uninstalled',
  'private': meson.project_source_root(),
  'includes': ';'.join(
    [
      meson.current_build_dir() / 'include',
      meson.current_source_dir() / 'include',
      meson.project_source_root() / 'runtime/include',
      meson.project_build_root() / 'generated',
    ],
  ),
}

foreach name, library : kit_parts
  meson.override_dependency(
    name,
    declare_dependency(
      link_with: library,
      # Meson searches a folder's twin in the build first, which has the bundled headers.
      include_directories: [include_directories('include'), public_include],
      sources: [generated['public_header'], private_headers],
      variables: kit_variables,
      version: meson.project_version(),
    ),
  )
  import('pkgconfig').generate(
    library,
    description: 'For building and testing a registry of your own with Opweave',
    variables: name == 'opweave-kit' ? installed_variables : {},
  )
endforeach
