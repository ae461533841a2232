"""Operators' names in C, and the names that the runtime has taken."""

import re

from .model import OWN_PREFIX
from .schema import Schema

_RUNTIME = {
    "": """allocator bool bools call complex cpu cuda default_allocator device dtype float floats
        generator int ints isa keyword last_error layout list_literal_ make_list_literal_
        manual_seed max_threads memory_format mutable_tensors none operator parameter register
        registry release_callback scalar scalar_kind scalars set_allocator set_max_threads status
        status_name stream strings tensor tensors trim_scratch type uint value version""",
    "device_": "count synchronize type",
    "dtype_": "at count from_name name size",
    "generator_": "get_state new override release set_state state",
    "scope_": "begin detach end keep keep_list",
    "stream_": "get order set synchronize",
    "operator_": """at call count doc find has_out left_out name parameter parameter_count
        result result_count schema supports""",
    "tensor_": """data device dtype empty from_dlpack from_dlpack_legacy get is_contiguous
        is_read_only list list_get list_release list_size ndim numel release retain set shape
        shares_storage storage_offset strides to_device to_dlpack to_dlpack_legacy wait_stream
        wrap wrap_strided""",
    "value_": """bool bools device dtype float floats generator int ints layout memory_format none
        release scalar scalars stream string strings tensor tensors""",
}
RUNTIME_NAMES = frozenset(
    f"ow_{prefix}{name}" for prefix, names in _RUNTIME.items() for name in names.split()
)
RUNTIME_NAMES |= {"ow_infer", "ow_operator_infer", "ow_scope"}
RUNTIME_NAMES |= {"ow_tensor_is_placeholder", "ow_tensor_placeholder"}
_KIT = """
    array array_copy_element array_count array_dtype array_imaginary array_moderate array_new
    array_random array_real array_set array_shape array_writable arrays check_abandon check_allocate
    check_rounds context context_device context_dtype context_stream copy_element element expect
    expect_list expect_near expect_value expect_view expected fail first_item format format_of
    is_nan item_step kind launch launch_for_items load_imaginary load_integer load_key load_real
    load_float load_floats number pointwise_reference store_float store_floats
    output output_in_place output_list output_scalar output_view parallel random_between
    random_scalar random_shape result result_item row row_at rows rows_along rows_of scratch shared
    store_complex store_integer store_real store_scalar task workers_for wrap_dim
"""
KIT_NAMES = frozenset(f"ow_{name}" for name in _KIT.split())


def taken_names(prefix: str) -> frozenset[str]:
    return RUNTIME_NAMES | KIT_NAMES if prefix == OWN_PREFIX else frozenset([f"{prefix}_registry"])


def is_outside_prefix(text: str) -> bool:
    is_ours = text.partition("_")[0] in (OWN_PREFIX, "owk", "opweave")
    return bool(re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", text)) and not is_ours


def default_cname(schema: Schema, prefix: str = OWN_PREFIX) -> str:
    """`add_.Tensor` is `ow_add_tensor_`, and `_to_copy` is `ow_to_copy`."""
    words = filter(None, [prefix, schema.function_name.strip("_"), schema.overload])
    return "_".join(words).lower() + "_" * schema.is_in_place


def given_cname(text: str, prefix: str) -> str:
    """An entry's `cname`, which may be written with the prefix or without."""
    return f"{prefix}_" + text.removeprefix(f"{prefix}_")
