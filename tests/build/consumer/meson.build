# A user's project. The tests give it subprojects/opweave, and main.cpp as a copy of main.c.
project('consumer', 'c', 'cpp', default_options: ['buildtype=release'])

slim = ['ops=kthvalue', 'dtypes=bfloat16', 'cuda=disabled']
opweave = dependency('opweave', version: '>= 0.1', default_options: slim, fallback: 'opweave')
executable('from_c', 'main.c', dependencies: opweave)
executable('from_cpp', 'main.cpp', dependencies: opweave)
