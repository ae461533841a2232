# Runs the generator. `generated` and `handwritten` hold the files of each role that it plans.

# In a subproject, a relative path starts at the topmost project, which is the user's.
user_files = {}
foreach name : ['registry', 'selection']
  if get_option(name) != ''
    path = fs.expanduser(get_option(name))
    if not meson.is_subproject() and not fs.is_absolute(path)
      places = [meson.project_source_root(), meson.project_build_root()]
      path = run_command(python, files('../build-aux/locate.py'), path, places, check: true).stdout()
    endif
    path = meson.global_source_root() / path
    message('The', name, 'is', path)
    if path.startswith(meson.global_build_root() + '/')
      error('move the', name, 'file out of the build folder, where Meson cannot watch it for edits')
    endif
    user_files += {name: path}
  endif
endforeach
registry = user_files.get('registry', meson.project_source_root() / 'ops.yaml')

registry_args = [registry, '--built-in-kernels']
foreach name : ['ops', 'dtypes']
  if get_option(name).length() > 0
    registry_args += '--@0@=@1@'.format(name, ','.join(get_option(name)))
  endif
endforeach
if 'selection' in user_files
  registry_args += '--selection=' + user_files['selection']
endif

generator_args = [registry_args, '--targets', ','.join(targets)]
if get_option('tests')
  generator_args += ['--references', meson.project_source_root() / 'tests' / 'reference']
endif

plan = run_command(generator, 'plan', generator_args, check: false)
if plan.returncode() != 0
  hint = ''
  if plan.stderr().contains('unknown kernel') and 'registry' in user_files
    hint = 'It can name only built-in kernels. For kernels of your own, see docs/extending.md.'
  endif
  error('the registry or the selection has errors:\n' + plan.stderr() + hint)
endif

generator_inputs = []
public_header_names = []
kernel_catalogue = {} # each kernels.yaml, under its folder; an installed generator has them too
output_names = []
output_roles = []
install_dirs = []
handwritten = {'shared': [], 'cpu': [], 'cuda': []}
device_paths = [] # of the .cu files, as an #include would name them
foreach line : plan.stdout().strip().split('\n')
  row = line.split('\t')
  kind = row[0]
  role = row[2].endswith('.cu') ? 'device' : row[1]
  if kind == 'input'
    # The list of outputs is fixed at setup, so an edit to what decides it must reconfigure.
    fs.read(row[2])
    generator_inputs += row[2]
    if fs.name(row[2]) == 'kernels.yaml'
      kernel_catalogue += {'kernels' / fs.parent(row[2]).split('/kernels/')[-1]: row[2]}
    endif
  elif kind == 'output'
    output_names += row[2]
    output_roles += role
    public_header_names += role == 'public_header' ? row[2] : []
    install_dirs += role == 'public_header' ? get_option('includedir') / 'opweave' : false
  elif role == 'device'
    device_paths += 'kernels/' + row[2].split('/kernels/')[-1]
  else
    handwritten += {role: handwritten.get(role, []) + files(row[2])}
  endif
endforeach

generate = custom_target(
  'generate',
  output: output_names,
  command: [generator, 'generate', generator_args, '--output', '@OUTDIR@'],
  depend_files: generator_inputs,
  install: true,
  install_dir: install_dirs,
  install_tag: 'devel',
)

generated_device_sources = {}
generated = {'public_header': [], 'header': [], 'shared': [], 'cpu': [], 'cuda': []}
foreach index : range(output_roles.length())
  role = output_roles[index]
  if role == 'device'
    device_paths += output_names[index]
    generated_device_sources += {output_names[index]: generate[index]}
  endif
  generated += {role: generated.get(role, []) + [generate[index]]}
endforeach
generated_headers = generated['public_header'] + generated['header']
