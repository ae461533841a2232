version: 2
extends: opweave
operators:
  - func: kthvalue
    cpu_float8_e8m0fnu: true
