# A second library, for the tests alone: the same objects and .cu files, over the shim and not CUDA.
if not get_option('shim')
  subdir_done()
endif

shim_entry_points = entry_points
if not has_cuda
  shim_entry_points = static_library(
    'shim_operators',
    generated['shared'],
    generated_headers,
    c_args: ['-DOWK_HAS_CUDA', '-O0', '-fno-sanitize=all'], # the CPU's tests see them sanitized
    kwargs: kernel_options,
  )
endif

shim_libraries = {}
foreach flavour, shim : shim_flavours
  is_default = flavour == 'shim'
  sanitizers = shim['sanitizers']
  shim_args = shim['args']
  shim_options = shim['options']
  shim_library = shared_library(
    'opweave-' + flavour,
    shim_sources['kernels'],
    generated_headers,
    link_whole: [shim['parts'], shim['runtime'], shim_entry_points, kernel_libs, cuda_fronts],
    cpp_args: shim['device_args'],
    dependencies: [dependency('threads'), cc.find_library('m')],
    gnu_symbol_visibility: 'hidden',
    kwargs: shim_options,
  )
  shim_libraries += {flavour: shim_library}

  # Stand-ins for NVIDIA's libraries. The other flavour has none, and so runs Opweave's own kernels.
  vendors = {'cublas': 'products', 'cudnn': 'convolutions', 'cufft': 'transforms'}
  vendor_deps = []
  foreach vendor, subject : is_default ? vendors : {}
    vendor_dep = declare_dependency(
      sources: files(vendor / 'keep.cpp'),
      include_directories: internal_include,
      compile_args: '-DSHIM_HAS_' + vendor.to_upper(),
      link_with: shared_library(
        vendor,
        vendor / 'stand_in.cpp',
        generated_headers,
        soversion: '0',
        link_with: shim_library,
        cpp_args: shim_args,
        kwargs: shim_options,
      ),
    )
    vendor_deps += vendor_dep
    foreach word, stand_in : {'with': [vendor_dep], 'without': []}
      program = executable(
        '-'.join([subject, word, vendor]),
        vendor / 'check.cpp',
        generated['public_header'],
        link_with: shim_library,
        dependencies: stand_in,
        cpp_args: shim_args,
        kwargs: shim_options + {'build_by_default': is_whole},
      )
      if is_whole
        test(' '.join([subject, word, vendor]), program, suite: 'shim')
      endif
    endforeach
  endforeach

  operator_check = executable(
    'opweave-check-' + flavour,
    link_with: shim_library,
    dependencies: [check_main_dep, vendor_deps],
    link_args: shim_options['link_args'],
    build_by_default: is_default,
  )
  cuda_check = executable(
    'cuda-check-' + flavour,
    shim_sources['checks'],
    generated_headers,
    link_with: shim_library,
    cpp_args: shim_args,
    kwargs: shim_options + {'build_by_default': is_default and is_whole},
  )
  planted = executable(
    'planted-' + flavour,
    'planted.cpp',
    link_with: shim['parts'],
    cpp_args: shim['device_args'],
    kwargs: shim_options,
  )

  if is_default
    shim_tests = {'suite': 'shim', 'timeout': 1800, 'priority': 1}
    test('CUDA cells', operator_check, args: ['--cuda', '--light'], kwargs: shim_tests)
    if is_whole
      test('CUDA runtime and regimes', cuda_check, kwargs: shim_tests)
    endif
    test('planted faults', python, args: [files('planted.py'), planted, sanitizers], suite: 'shim')
  else
    alias_target('races', operator_check, is_whole ? cuda_check : [], planted)
  endif
endforeach
opweave_shim = shim_libraries['shim']
