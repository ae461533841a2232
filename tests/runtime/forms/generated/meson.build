forms_args = [files('../ops.yaml'), '--targets', ','.join(isa_args.keys())]
forms_files = files('../kernels/probe/kernels.yaml', '../ops.yaml')
foreach file : forms_files
  fs.read(file) # an edit may change the list of outputs
endforeach

forms_outputs = []
foreach line : run_command(generator, 'plan', forms_args, check: true).stdout().strip().split('\n')
  row = line.split('\t')
  if row[0] == 'output'
    forms_outputs += row[2]
  endif
endforeach

forms_generated = custom_target(
  'generate_forms',
  output: forms_outputs,
  command: [generator, 'generate', forms_args, '--output', '@OUTDIR@'],
  depend_files: [forms_files, generator_inputs],
)
forms_headers = []
foreach output : forms_generated.to_list()
  if output.full_path().endswith('.h')
    forms_headers += output
  endif
endforeach
