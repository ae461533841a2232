import itertools

import torch

from ..differences import Difference
from ..replay import theirs, widest

_MASKS = [[True] * 3, [True, False, False], [False, True, False], [False, True, True]]


def _is_within_its_bound(call, mine, _):
    """Of the answer in double, and one rounding. PyTorch sums some narrow floats in their own
    dtype, and where terms cancel any two orders differ by more than torch.testing allows."""
    dtype = next(x.dtype for x in mine if x is not None)
    if not (dtype.is_floating_point or dtype.is_complex):
        return False
    wide = call.map_tensors(lambda x: x.to(widest(dtype)))
    (exact, _), (magnitudes, _) = theirs(wide), theirs(wide.map_tensors(torch.abs))
    terms = max(x.numel() for x in call.arguments.values() if torch.is_tensor(x))
    last = torch.finfo(dtype)
    summed = min(last.eps, torch.finfo(torch.float32).eps)

    def holds(result, wanted, magnitude):
        wanted = wanted.to(dtype).to(wanted.dtype)  # which may overflow
        result = result.to(wanted.dtype)
        bound = (terms + 3) / 2 * summed * magnitude + last.eps * (wanted.abs() + last.tiny)
        is_same = (result == wanted) | (result.isnan() & wanted.isnan())
        return bool((is_same | ((result - wanted).abs() <= bound)).all())

    return all(
        x is None or (x.shape == wanted.shape and holds(x, wanted, magnitude))
        for x, wanted, magnitude in zip(mine, exact, magnitudes, strict=True)
    )


def _as_list(value):
    return [value] if isinstance(value, int) else list(value)


def _gradients(samples):
    """Each sample's weight serves as it is, and transposed with the two images swapped."""
    for sample, mask in zip(samples, itertools.cycle(_MASKS)):
        weight, options = sample.args[0], sample.kwargs
        if isinstance(options.get("padding"), str) or sample.input.ndim != weight.ndim:
            continue
        window = {
            name: _as_list(options.get(name, default))
            for name, default in {"stride": 1, "padding": 0, "dilation": 1}.items()
        }
        common = {"weight": weight, **window, "groups": options.get("groups", 1)}

        def gradient(x, is_transposed, common=common):
            fixed = {"input": x, "transposed": is_transposed, "output_padding": [0], **common}
            stand_ins = {name: torch.zeros(fixed[name].shape) for name in ("input", "weight")}
            shape = torch.convolution(**fixed | stand_ins, bias=None).shape
            values = torch.randint(-3, 4, shape).to(x.dtype)
            return {"grad_output": values, "bias_sizes": [shape[1]], **fixed}

        ordinary = gradient(sample.input, False)
        yield ordinary | {"output_mask": mask}
        yield gradient(ordinary["grad_output"], True) | {"output_mask": mask}


def _patches(samples):
    """A fifth of unfold's samples, which are every combination of a few values."""
    names = ("kernel_size", "dilation", "padding", "stride")
    for sample in samples[::5]:
        x = sample.input
        window = dict(zip(names, (1, 1, 0, 1), strict=True)) | dict(
            zip(names, sample.args, strict=False)
        )
        window = {name: (_as_list(value) * 2)[:2] for name, value in window.items()}
        columns = torch.nn.functional.unfold(x, **window)
        yield {"self": columns, "output_size": list(x.shape[-2:]), **window}


def _conjugated_gradients(**arguments):
    """PyTorch has no complex kernel, so a complex call is split into real ones."""
    backward = torch.ops.aten.convolution_backward
    names = ("grad_output", "input", "weight")
    if not arguments["input"].is_complex():
        results = backward(**arguments)
    else:

        def of_parts(gradient, factors):
            parts = zip(names, (gradient, factors, factors), strict=True)
            return backward(**arguments | {name: part(arguments[name]) for name, part in parts})

        real, imaginary = torch.real, torch.imag
        pairs = ((real, real), (imaginary, imaginary), (imaginary, real), (real, imaginary))
        results = [
            None if a is None else torch.complex(a, c) if i == 2 else torch.complex(a + b, c - d)
            for i, (a, b, c, d) in enumerate(zip(*itertools.starmap(of_parts, pairs), strict=True))
        ]
    # Some of its backends also give what was not asked for.
    return [
        x if asked else None for x, asked in zip(results, arguments["output_mask"], strict=True)
    ]


def _complex_convolution(**arguments):
    """As `conv2d` splits a complex call, before it reaches `convolution`."""
    x, weight, bias = (arguments[name] for name in ("input", "weight", "bias"))
    if not x.is_complex() or any(y is not None and y.dtype != x.dtype for y in (weight, bias)):
        return torch.convolution(**arguments)

    def real(a, b, c=None):
        return torch.convolution(**arguments | {"input": a, "weight": b, "bias": c})

    offsets = (None, None) if bias is None else (bias.real, bias.imag)
    return torch.complex(
        real(x.real, weight.real, offsets[0]) - real(x.imag, weight.imag),
        real(x.real, weight.imag, offsets[1]) + real(x.imag, weight.real),
    )


def _with_integers(oracle, name):
    """PyTorch has few of them. The samples' sums are exact in double, and then wrap."""

    def serve(**arguments):
        dtype = arguments[name].dtype
        if dtype.is_floating_point or dtype.is_complex:
            return oracle(**arguments)
        wide = {n: x.double() for n, x in arguments.items() if getattr(x, "dtype", None) == dtype}
        return oracle(**arguments | wide).long().to(dtype)

    return serve


def _fold(self, **window):
    return torch.ops.aten.col2im(self, **window)


ADAPTED = {
    "convolution_backward": ("nn.functional.conv2d", _gradients),
    "col2im": ("nn.functional.unfold", _patches),
}

ORACLES = {
    "col2im": _with_integers(_fold, "self"),
    "convolution": _with_integers(_complex_convolution, "input"),
    "convolution_backward": _conjugated_gradients,
}

EXACT = {"im2col"}

DIFFERENCES = [
    Difference(
        "convolutions round once",
        ("convolution", "convolution_backward", "col2im"),
        "Narrow floats are multiplied and summed in `float32`, with the bias, and rounded once.",
        _is_within_its_bound,
    ),
]
