"""The model of an ATen signature. `str` prints it back in ATen's own spelling."""

from dataclasses import dataclass, field

# ATen's base types, each with the type that it means here.
BASE_TYPES = {
    "Tensor": "Tensor",
    "Scalar": "Scalar",
    "bool": "bool",
    "SymBool": "bool",
    "int": "int",
    "SymInt": "int",
    "DeviceIndex": "int",
    "float": "float",
    "SymFloat": "float",
    "str": "str",
    "Dimname": "str",
    "ScalarType": "ScalarType",
    "Device": "Device",
    "Stream": "Stream",
    "Layout": "Layout",
    "MemoryFormat": "MemoryFormat",
    "Generator": "Generator",
    "Storage": "Storage",
    "QScheme": "QScheme",
}


@dataclass(frozen=True)
class Symbol:
    """A bare word as a default, such as `contiguous_format`."""

    name: str


Literal = bool | int | float | str | Symbol | tuple["Literal", ...] | None


@dataclass(frozen=True)
class Default:
    value: Literal
    text: str
    offset: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Type:
    base: str
    alias: str | None = None  # the mark's inside: "a", "a!", "a -> *"
    optional: bool = False
    is_list: bool = False
    length: int | None = None
    optional_items: bool = False

    @property
    def meaning(self) -> str:
        return BASE_TYPES.get(self.base, self.base)

    @property
    def is_written(self) -> bool:
        return self.alias is not None and "!" in self.alias

    @property
    def plain(self) -> "Type":
        """Without what makes no difference to a kernel: synonyms, alias names and lengths."""
        alias = self.alias and ("a!" if self.is_written else "a")
        return Type(self.meaning, alias, self.optional, self.is_list, None, self.optional_items)

    def __str__(self) -> str:
        text = self.base + (f"({self.alias})" if self.alias else "")
        if self.is_list:
            text += f"{'?' * self.optional_items}[{self.length or ''}]"
        return text + "?" * self.optional


@dataclass(frozen=True)
class Argument:
    """An argument or a result. Offsets count characters of the signature's text."""

    type: Type
    name: str  # a result's may be empty
    default: Default | None = None
    keyword_only: bool = False
    offset: int = field(default=0, compare=False)
    name_offset: int = field(default=0, compare=False)

    def __str__(self) -> str:
        default = f"={self.default.text}" if self.default else ""
        return f"{self.type} {self.name}{default}".rstrip()


@dataclass(frozen=True)
class Schema:
    base_name: str
    overload: str
    arguments: tuple[Argument, ...]
    results: tuple[Argument, ...]

    @property
    def name(self) -> str:
        return f"{self.base_name}.{self.overload}" if self.overload else self.base_name

    @property
    def namespace(self) -> str:
        """As `mylib::`, with which the names start; or nothing."""
        return "".join(self.base_name.rpartition("::")[:2])

    @property
    def function_name(self) -> str:
        return self.base_name.removeprefix(self.namespace)

    @property
    def is_in_place(self) -> bool:
        return self.base_name.endswith("_") and not self.base_name.endswith("__")

    def __str__(self) -> str:
        positional = [str(argument) for argument in self.arguments if not argument.keyword_only]
        keywords = [str(argument) for argument in self.arguments if argument.keyword_only]
        arguments = ", ".join([*positional, "*", *keywords] if keywords else positional)
        results = ", ".join(map(str, self.results))
        return (
            f"{self.name}({arguments}) -> {results if len(self.results) == 1 else f'({results})'}"
        )
