# These headers name others by their paths in this tree, and an outside project may have files at
# the same paths. So it gets copies that have those others written out in them.
private_headers = []
foreach path : [
  'context.h',
  'cuda.h',
  'elements.h',
  'harness.h',
  'mapping.h',
  'mapping_cuda.h',
  meson.project_source_root() / 'tests/reference/outside_pointwise.h',
]
  name = fs.name(path)
  private_headers += custom_target(
    input: path,
    output: name,
    depfile: name + '.d',
    command: [
      [python, bundle_headers, '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
      [meson.project_source_root(), meson.project_build_root() / 'generated'],
    ],
    depends: generate,
    install: true,
    install_dir: private_folder,
  )
endforeach
