# The last release's tests that a later change has lifted: those of a refusal that is now accepted,
# or of a closed list that has grown. Nothing else belongs here.
#
# Each is a whole test id, as pytest prints it, with its reason. A listed test must exist and must
# fail, so an entry cannot outlive its cause. The list starts afresh with each release.
#
#   tests/python/package/test_calls.py::test_name[case]: What is accepted now.
#
# One that fails only on one instruction set has `isa` and `reason` in place of the reason.
tests/python/package/test_exchange.py::test_other_dtypes_are_refused[>f4]: A big-endian array is copied.
tests/python/package/test_exchange.py::test_other_dtypes_are_refused[float8_e4m3fnuz]: It is a dtype now, which median does not list.
tests/python/package/test_exchange.py::test_layouts_that_no_tensor_has_are_refused: A field of a packed record array is copied.
tests/python/package/test_calls.py::test_the_namespace_holds_the_interface_and_nothing_else: The package has gained the function unique.
tests/python/package/test_calls.py::test_introspection:
  isa: avx512
  reason: The list of instruction sets has grown.
