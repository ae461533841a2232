# Each example prints what the .txt file of its name holds.
foreach name : ['demo', 'median']
  example = executable(name, name + '.c', dependencies: opweave_dep, build_by_default: is_whole)
  if get_option('tests') and is_whole and not meson.is_cross_build()
    test(
      name,
      find_program('bash'),
      args: ['-o', 'pipefail', '-c', '"$0" | diff -u "$1" -', example, files(name + '.txt')],
      depends: example,
      suite: 'examples',
    )
  endif
endforeach
