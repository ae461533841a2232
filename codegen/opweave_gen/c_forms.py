"""The C form of each schema type: in a prototype, as a result, and as a tagged value."""

from dataclasses import dataclass

from .schema import Type

MAX_ARGUMENTS = 32  # these three are the runtime's OWK_MAX_*
MAX_RESULTS = 16
MAX_FIXED_LENGTH = 8


@dataclass(frozen=True)
class Form:
    c_type: str
    tag: str  # OW_TYPE_<tag>
    member: str  # of ow_value.as
    holds_none: bool = False  # else the optional form is a pointer to it

    @property
    def enum(self) -> str:
        return f"OW_TYPE_{self.tag}"


_SINGLE = {
    "Tensor": Form("const ow_tensor *", "TENSOR", "tensor", holds_none=True),
    "Scalar": Form("ow_scalar", "SCALAR", "scalar", holds_none=True),
    "bool": Form("bool", "BOOL", "boolean"),
    "int": Form("int64_t", "INT", "integer"),
    "float": Form("double", "FLOAT", "real"),
    "str": Form("const char *", "STRING", "string", holds_none=True),
    "ScalarType": Form("ow_dtype", "DTYPE", "dtype", holds_none=True),
    "Device": Form("ow_device", "DEVICE", "device"),
    "Stream": Form("ow_stream", "STREAM", "stream"),
    "Layout": Form("ow_layout", "LAYOUT", "layout", holds_none=True),
    "MemoryFormat": Form("ow_memory_format", "MEMORY_FORMAT", "memory_format", holds_none=True),
    "Generator": Form("ow_generator *", "GENERATOR", "generator", holds_none=True),
}
_LISTS = {
    "Tensor": Form("ow_tensors", "TENSORS", "tensors"),
    "Scalar": Form("ow_scalars", "SCALARS", "scalars"),
    "bool": Form("ow_bools", "BOOLS", "bools"),
    "int": Form("ow_ints", "INTS", "ints"),
    "float": Form("ow_floats", "FLOATS", "floats"),
    "str": Form("ow_strings", "STRINGS", "strings"),
}
_TENSOR_RESULT = Form("ow_tensor *", "TENSOR", "tensor")
_TENSOR_LIST_RESULT = Form("ow_tensor_list *", "TENSOR_LIST", "tensor_list")
_VALUE_RESULTS = ("Scalar", "bool", "int", "float", "ScalarType", "Device")


def has_argument_form(type_: Type) -> bool:
    if type_.optional_items and type_.meaning != "Tensor":
        return False
    return type_.meaning in (_LISTS if type_.is_list else _SINGLE)


def has_result_form(type_: Type) -> bool:
    if type_.optional or type_.optional_items:
        return False
    return type_.meaning == "Tensor" or (type_.meaning in _VALUE_RESULTS and not type_.is_list)


def argument_form(type_: Type) -> Form:
    return (_LISTS if type_.is_list else _SINGLE)[type_.meaning]


def result_form(type_: Type) -> Form:
    if type_.meaning == "Tensor":
        return _TENSOR_LIST_RESULT if type_.is_list else _TENSOR_RESULT
    return _SINGLE[type_.meaning]


def is_pointed_to(type_: Type) -> bool:
    return type_.optional and not argument_form(type_).holds_none


def argument_type(type_: Type) -> str:
    c_type = argument_form(type_).c_type
    if type_.is_written:
        c_type = "ow_mutable_tensors" if type_.is_list else "ow_tensor *"
    return f"const {c_type} *" if is_pointed_to(type_) else c_type


def declare(c_type: str, name: str) -> str:
    return c_type + name if c_type.endswith("*") else f"{c_type} {name}"
