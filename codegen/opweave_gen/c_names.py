"""Operators' names in C, and the names that the runtime has taken."""

from .schema import Schema

_RUNTIME = {
    "": """allocator bool bools call complex cpu cuda default_allocator device dtype float floats
        int ints isa keyword last_error layout list_literal make_list_literal max_threads
        memory_format mutable_tensors none operator parameter release_callback scalar scalar_kind
        scalars set_allocator set_max_threads status status_name stream strings tensor tensors
        trim_scratch type uint value version""",
    "device_": "count type",
    "dtype_": "at count from_name name size",
    "stream_": "get order set synchronize",
    "operator_": """at call count doc find has_out left_out name parameter parameter_count
        result result_count schema supports""",
    "tensor_": """data device dtype empty from_dlpack from_dlpack_legacy get is_contiguous
        is_read_only list list_get list_release list_size ndim numel release retain set shape
        shares_storage storage_offset strides to_device to_dlpack to_dlpack_legacy wrap
        wrap_strided""",
    "value_": """bool bools device dtype float floats int ints layout memory_format none release
        scalar scalars stream string strings tensor tensors""",
}
RUNTIME_NAMES = frozenset(
    f"ow_{prefix}{name}" for prefix, names in _RUNTIME.items() for name in names.split()
)


def default_cname(schema: Schema) -> str:
    """`add_.Tensor` is `ow_add_tensor_`, and `_to_copy` is `ow_to_copy`."""
    words = filter(None, ["ow", schema.base_name.strip("_"), schema.overload])
    return "_".join(words).lower() + "_" * schema.is_in_place
