# The package as it is built; then the same extension on the registry that has every schema type,
# and on the shim's cards.
pytest_roots = is_whole ? {'package': meson.project_build_root() / 'python'} : {}
if criterion.found()
  subdir('forms/opweave')
  pytest_roots += {'forms': meson.current_build_dir() / 'forms'}
endif
if get_option('shim') and is_whole
  subdir('shim/opweave')
  pytest_roots += {'shim': meson.current_build_dir() / 'shim'}
endif

foreach name, root : pytest_roots
  test(
    'python ' + name,
    python,
    args: ['-m', 'pytest', '-q', meson.current_source_dir() / name],
    env: {'PYTHONPATH': root},
    suite: 'python',
    timeout: 900,
  )
endforeach
