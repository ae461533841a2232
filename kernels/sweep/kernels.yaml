# What reductions and normalisations share. It has no kernels of its own.
sources:
  shared: [sweep.c]
