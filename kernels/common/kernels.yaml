# Engines that families share. It has no kernels of its own.
sources:
  shared: [reshape.c]
  cpu: [cast.c, copy.c, transpose.c]
