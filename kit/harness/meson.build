# What runs the generated tests, of the built-in registry and of outside ones. It links to no copy
# of Opweave, and checks whichever the program has.
harness_options = kit_options + {
  'c_args': [kit_source_include, '-ffp-contract=off'], # its arithmetic rounds as it is written
  'override_options': ['optimization=2', 'b_lundef=false'],
}
harness_lib = static_library(
  'harness',
  'array.c',
  'check.c',
  'command.c',
  'compare.c',
  'generators.c',
  'inference.c',
  'layouts.c',
  'misuse.c',
  'numbers.c',
  'patterns.c',
  'placement.c',
  'random.c',
  'report.c',
  'strain.c',
  'trial.c',
  'verdict.c',
  'watched_memory.c',
  generated_headers,
  pic: true,
  build_by_default: false,
  kwargs: harness_options,
)

if has_kit
  # It is shared, to keep all but the names of <opweave/check.h> hidden.
  kit_parts += {
    'opweave-harness': shared_library(
      'opweave-harness',
      'outside.c',
      '../../tests/reference/outside_pointwise.c',
      '../../tests/reference/pointwise.c',
      '../../tests/reference/pointwise_samples.c',
      '../../tests/reference/promotion.c',
      '../../tests/reference/rules.c',
      generated_headers,
      link_whole: harness_lib,
      dependencies: [dependency('threads'), cc.find_library('m')],
      install: true,
      kwargs: harness_options,
    ),
  }
endif
