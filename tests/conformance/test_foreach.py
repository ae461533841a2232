"""The _foreach_ operators on PyTorch's own samples for them, and under its optimisers."""

import copy
import itertools
import sys

import opweave
import pytest
import torch
from torch.testing._internal import common_methods_invocations as opinfo
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

NAMES = {name.partition(".")[0] for name in opweave.schemas() if name.startswith("_foreach_")}
ENTRIES = [
    entry
    for kind in ("unary", "binary", "pointwise", "other")
    for entry in getattr(opinfo, f"foreach_{kind}_op_db")
    if {entry.name, f"{entry.name}_"} & NAMES
]


class OnOpweave(TorchDispatchMode):
    """Runs every _foreach_ call on Opweave. With `all_of_them`, one that it lacks is an error."""

    def __init__(self, all_of_them):
        super().__init__()
        self.all_of_them, self.calls = all_of_them, 0

    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        name = overload.name().removeprefix("aten::")
        if not name.startswith("_foreach_") or not (self.all_of_them or name in opweave.schemas()):
            return overload(*args, **(kwargs or {}))
        self.calls += 1
        plain = tree_map_only(torch.Tensor, torch.Tensor.detach, args)
        results = opweave.call(name, *plain, **(kwargs or {}))
        return tree_map_only(opweave.Tensor, torch.from_dlpack, results)


def outcome(function, sample):
    inputs, args = copy.deepcopy((sample.input, sample.args))
    options = {name: value for name, value in sample.kwargs.items() if name != "disable_fastpath"}
    try:
        return function(inputs, *args, **options) or inputs
    except (RuntimeError, TypeError, opweave.Error):
        return None


@pytest.mark.parametrize("dtype", [torch.float32, torch.int32], ids=str)
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_the_samples_give_what_pytorch_gives(entry, dtype):
    torch.manual_seed(0)
    samples = list(entry.sample_inputs("cpu", dtype, num_input_tensors=[3]))
    mode = OnOpweave(all_of_them=False)
    functions = filter(None, [entry.method_variant, entry.inplace_variant])
    for function, sample in itertools.product(functions, samples):
        if (expected := outcome(function, sample)) is not None:
            with mode:
                mine = outcome(function, sample)
            torch.testing.assert_close(mine, expected, equal_nan=True)
    assert mode.calls or dtype == torch.int32


def trained(optimiser, options):
    torch.manual_seed(0)
    parameters = [torch.randn(5, 3), torch.randn(7).double(), torch.randn(2, dtype=torch.cfloat)]
    stepper = optimiser(parameters, foreach=True, **options)
    for _ in range(3):
        for each in parameters:
            each.grad = torch.randn_like(each)
        stepper.step()
        stepper.zero_grad(set_to_none=False)
    return parameters


@pytest.mark.parametrize("optimiser", [torch.optim.Adam, torch.optim.AdamW])
@pytest.mark.parametrize(
    "options",
    [
        {"weight_decay": 0},
        {"amsgrad": True, "weight_decay": 0.1},
        {"maximize": True, "weight_decay": 0.1},
        {"capturable": True, "amsgrad": True},
        {"capturable": True, "lr": torch.tensor(0.01), "weight_decay": 0.1},
        {"capturable": True, "betas": (torch.tensor(0.8), torch.tensor(0.9))},
    ],
    ids=lambda options: "-".join(options),
)
def test_adam_needs_no_other_foreach_call(optimiser, options, monkeypatch):
    module = sys.modules[torch.optim.Adam.__module__]
    monkeypatch.setattr(module, "_get_capturable_supported_devices", lambda **_: ["cpu"])
    with OnOpweave(all_of_them=True) as mode:
        mine = trained(optimiser, options)
    assert mode.calls
    torch.testing.assert_close(mine, trained(optimiser, options))
