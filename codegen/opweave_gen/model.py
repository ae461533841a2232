"""The checked registry: what the emitters work from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .dtypes import BUILT_IN, BY_NAME, Dtype, DtypeTable
from .functions import Function, Pointwise
from .recipe import Recipe
from .schema import Argument, Schema

if TYPE_CHECKING:
    from .composites import Draft

BACKENDS = ("cpu", "cuda")
SPECIALISATIONS = ("nothing", "size", "key", "compute")
PROMOTIONS = ("arithmetic", "comparison", "widening")
BUILT_IN_PROMOTIONS = (*PROMOTIONS, "exact")
OWN_PREFIX = "ow"  # of the built-in registry; any other is an outside one


@dataclass(frozen=True, order=True)
class Variant:
    """One instantiation of a family's sources, which several dtypes share."""

    width: int
    name: str
    compute: Dtype | None = field(default=None, compare=False)

    @classmethod
    def computing_in(cls, dtype: Dtype) -> "Variant":
        compute = BY_NAME[dtype.compute]
        return cls(compute.size, compute.name, compute)


@dataclass(frozen=True)
class Family:
    """A folder of kernels, as its kernels.yaml describes it; or a part of the library."""

    name: str  # that of a part starts with "lib/"
    folder: Path
    include_folder: str  # the same, as an #include names it
    specialised_on: str
    sources: Mapping[str, tuple[str, ...]]  # under "shared" and each backend
    uses: tuple[str, ...]
    as_dtype: Dtype | None = None  # of a part: what it uses serves this, and not its users' dtypes

    def variant(self, dtype: Dtype) -> Variant | None:
        if self.specialised_on == "nothing":
            return None
        if self.specialised_on == "compute":
            return Variant.computing_in(dtype)
        number = dtype.size * 8 if self.specialised_on == "key" else dtype.size
        return Variant(dtype.size, f"{self.specialised_on}{number}")


@dataclass(frozen=True)
class Kernel:
    family: Family
    signature: Schema
    kinds: tuple[str, ...]
    backends: tuple[str, ...]
    promotes: tuple[str, ...]  # the arguments whose common dtype picks the cell
    promotion: str  # the rule that finds it
    shape_only: bool  # the shape rule does it all, as for a view
    pointwise: bool  # an output may be exactly an input
    crosses_devices: bool
    mapped: Pointwise | None = None  # a pointwise function has no signature but its operators'
    takes_numbers: bool = False  # in place of its first two arguments, if it only reads them
    table: DtypeTable = BUILT_IN  # of the registry whose operator it runs

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def path(self) -> str:
        return f"{self.family.name}/{self.name}"

    @property
    def dtypes(self) -> tuple[Dtype, ...]:
        return self.table.of_kinds(self.kinds)

    def symbol(self, dtype: Dtype, target: str) -> str:
        """Its function for a dtype, on an instruction set or "cuda". Matches OWK_KERNEL."""
        if self.mapped:
            return self.mapped.first.symbol(dtype, target)
        variant = self.family.variant(dtype)
        return "_".join(["owk_kernel", self.name, *([variant.name] if variant else []), target])


@dataclass(frozen=True)
class Operator:
    schema: Schema
    cname: str
    doc: str
    kernel: Kernel
    dispatch: Argument  # its dtype picks the cell
    dtypes: Mapping[str, tuple[Dtype, ...]]  # under each backend
    left_out: Mapping[str, tuple[Dtype, ...]] = field(default_factory=dict)  # by a slim build
    prefix: str = OWN_PREFIX
    derived_from: str | None = None  # the entry whose in-place or _foreach_ form it is
    each: "Operator | None" = None  # what a _foreach_ form applies to each item
    recipe: Recipe | None = None  # of a composite
    draft: "Draft | None" = None  # of the same, until the registry is linked

    @property
    def name(self) -> str:
        return self.schema.name

    @property
    def stem(self) -> str:
        return self.cname.removeprefix(f"{self.prefix}_")

    @property
    def callees(self) -> list["Operator"]:
        """The operators that it is made of, in place of a kernel's sources."""
        return [self.each] if self.each else self.recipe.callees if self.recipe else []

    @property
    def has_out(self) -> bool:
        return has_out_form(self.schema)

    def cells(self, target: str, function: Function | None = None) -> dict[Dtype, str]:
        """The kernel function of each dtype that it offers on an instruction set or "cuda"."""
        served = function or self.kernel
        offered = self.dtypes[backend_of(target)]
        return {
            dtype: served.symbol(dtype, target) for dtype in offered if dtype.kind in served.kinds
        }

    def kernel_rows(
        self, targets: Sequence[str], function: Function | None = None
    ) -> dict[tuple[tuple[str, str], ...], list[Dtype]]:
        """The dtypes that have the same kernel functions, under each target and its function."""
        cells = {target: self.cells(target, function) for target in targets}
        rows: dict[tuple[tuple[str, str], ...], list[Dtype]] = {}
        for dtype in dict.fromkeys(dtype for each in cells.values() for dtype in each):
            row = tuple((target, each[dtype]) for target, each in cells.items() if dtype in each)
            rows.setdefault(row, []).append(dtype)
        return rows


@dataclass(frozen=True)
class Registry:
    operators: tuple[Operator, ...]
    families: Mapping[str, Family]
    kernels: Mapping[str, Kernel]  # under "family/name"
    files: tuple[Path, ...]  # all that was read
    left_out: tuple[Operator, ...] = ()  # by a slim build
    prefix: str = OWN_PREFIX
    dtypes: DtypeTable = BUILT_IN

    @property
    def shown_dtypes(self) -> list[Dtype]:
        """The columns of a support table: an opt-in dtype has one only once it is in use."""
        listed = {dtype for op in self.operators for each in op.dtypes.values() for dtype in each}
        return [dtype for dtype in self.dtypes if dtype in listed or not dtype.opt_in]

    @property
    def is_outside(self) -> bool:
        return self.prefix != OWN_PREFIX


def backend_of(target: str) -> str:
    return "cuda" if target == "cuda" else "cpu"


def has_out_form(schema: Schema) -> bool:
    """Whether every result is a fresh tensor, which a caller could supply."""
    return bool(schema.results) and all(str(result.type) == "Tensor" for result in schema.results)
