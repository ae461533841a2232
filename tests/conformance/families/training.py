"""OpInfo has few entries for backward steps, so they get the calls that autograd makes."""

import contextlib
import functools
import itertools
from dataclasses import replace

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode

from ..differences import Difference, with_in_place
from ..replay import same_values, theirs, widest
from ..samples import Call, aten, copied


class _Calls(TorchDispatchMode):
    def __init__(self, name):
        super().__init__()
        self.name, self.arguments = name, []

    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        if overload is aten(self.name):
            names = (each.name for each in overload._schema.arguments)
            given = dict(zip(names, args, strict=False)) | (kwargs or {})
            self.arguments.append(
                copied(Call(self.name, given).map_tensors(torch.detach)).arguments
            )
        return overload(*args, **(kwargs or {}))


def _is_inexact(x):
    return torch.is_tensor(x) and (x.is_floating_point() or x.is_complex())


def _leaf(x):
    return x.detach().requires_grad_() if _is_inexact(x) else x


def _in_training(name, entry_name, samples):
    """Of a forward and a backward pass, in which the weights have gradients too."""
    (entry,) = (each for each in op_db if each.full_name == entry_name)
    calls = _Calls(name)
    for sample in samples:
        has_weights = entry_name.endswith("_norm")
        kwargs = {k: _leaf(v) if has_weights else v for k, v in sample.kwargs.items()}
        args = [_leaf(x) if has_weights and "batch" not in name else x for x in sample.args]
        with calls, contextlib.suppress(RuntimeError, ValueError):
            result = entry.op(_leaf(sample.input), *args, **kwargs)
            result = result[0] if isinstance(result, tuple) else result
            result.backward(torch.randn_like(result))
    return calls.arguments


_DIFFERENTIATED = {
    **{f"{each}_backward": each for each in ("sigmoid", "tanh")},
    **{
        f"{each}_backward": f"nn.functional.{each}"
        for each in (
            *("gelu", "silu", "elu", "hardtanh", "leaky_relu", "threshold", "nll_loss"),
            *("mse_loss", "smooth_l1_loss", "huber_loss", "binary_cross_entropy"),
        )
    },
    "nll_loss2d_backward": "nn.functional.nll_loss",
    "nll_loss2d_forward": "nn.functional.nll_loss",
    "nll_loss_forward": "nn.functional.nll_loss",
    "_log_softmax_backward_data": "log_softmax",
    "native_batch_norm_backward": "native_batch_norm",
    "native_layer_norm_backward": "native_layer_norm",
    "native_group_norm": "nn.functional.group_norm",
    "native_group_norm_backward": "nn.functional.group_norm",
    "embedding_dense_backward": "nn.functional.embedding",
    "_embedding_bag": "nn.functional.embedding_bag",
}


def _bags(samples):
    return _in_training("_embedding_bag", "nn.functional.embedding_bag", samples)


def _frozen_batch_norms(samples):
    names = ("weight", "bias", "running_mean", "running_var", "training", "momentum", "eps")
    for sample in samples:
        arguments = dict(zip(names, sample.args, strict=True))
        if not arguments.pop("training"):
            yield {"input": sample.input, **arguments}


ADAPTED = {
    name: (entry, functools.partial(_in_training, name, entry))
    for name, entry in _DIFFERENTIATED.items()
} | {
    "_embedding_bag_forward_only": ("nn.functional.embedding_bag", _bags),
    "_native_batch_norm_legit_no_training": ("native_batch_norm", _frozen_batch_norms),
}


def _on_dense_copies(name, **arguments):
    """PyTorch's callers make these tensors dense, so its kernels refuse or misread others."""
    if arguments.get("weight") is not None and arguments["weight"].itemsize == 1:
        raise NotImplementedError("not implemented for 8-bit floats")
    # Whether a bag numbers its indices depends on the strides of its floats.
    kept = ("weight", "per_sample_weights") if "bag" in name else ()
    dense = {
        k: v.contiguous() for k, v in arguments.items() if torch.is_tensor(v) and k not in kept
    }
    return aten(name)(**arguments | dense)


ORACLES = {
    name: functools.partial(_on_dense_copies, name)
    for name in (
        *("native_group_norm", "native_group_norm_backward", "native_layer_norm_backward"),
        *("_embedding_bag", "_embedding_bag_forward_only", "nll_loss2d_backward"),
    )
}


def _in_double(call):
    """PyTorch's results with every float widened."""
    wide, _ = theirs(call.map_tensors(lambda x: x.to(widest(x.dtype)) if _is_inexact(x) else x))
    return wide


def _is_rounded(result, exact, model):
    if result is None or model is None:
        return result is model
    if not _is_inexact(model):
        return same_values(result, model)
    parts = torch.view_as_real if model.is_complex() else lambda x: x  # one may be infinite
    return same_values(parts(result), parts(exact.to(model.dtype)), exact=False)


def _is_rounded_from_double(call, mine, expected):
    return all(itertools.starmap(_is_rounded, zip(mine, _in_double(call), expected, strict=True)))


def _gives_limits(call, mine, expected):
    """The slope at an infinity is that at a large number."""
    x = call.get("self")
    if x.is_complex():
        return False
    bounded = x.double().clamp(-1000, 1000)
    return _is_rounded_from_double(
        replace(call, arguments=call.arguments | {"self": bounded}), mine, expected
    )


def _sums_both_classes(call, mine, expected):
    x, target = call.get("self").double(), call.get("target").double()
    weight, pos_weight = (
        1 if call.get(n) is None else call.get(n).double() for n in ("weight", "pos_weight")
    )
    log_sigmoid = torch.nn.functional.logsigmoid
    terms = -weight * ((1 - target) * log_sigmoid(-x) + pos_weight * target * log_sigmoid(x))
    return _is_rounded(
        mine[0], (terms, terms.mean(), terms.sum())[call.arguments.get("reduction", 1)], expected[0]
    )


def _has_one_rule_for_nan(call, mine, expected):
    """PyTorch's vector and scalar loops differ."""
    is_elu = call.name == "elu_backward"
    x = call.get("self_or_result" if is_elu else "self").double()
    at_nan = x if is_elu else call.get("grad_output").double()
    return _is_rounded(mine[0], torch.where(x.isnan(), at_nan, expected[0].double()), expected[0])


def _takes_the_wider_float(call, mine, _):
    tensors = list(filter(torch.is_tensor, call.arguments.values()))
    widest_one = max(tensors, key=lambda x: x.itemsize)
    return tensors[0].itemsize == 1 and _is_rounded(mine[0], _in_double(call)[0], widest_one)


def _stays_finite(call, mine, expected):
    greatest = torch.finfo(mine[0].dtype).max
    return mine[0].itemsize == 1 and _is_rounded(
        mine[0], _in_double(call)[0].clamp(-greatest, greatest), expected[0]
    )


_BATCH_NORMS = (
    "native_batch_norm",
    "_native_batch_norm_legit",
    "_native_batch_norm_legit_no_training",
)

DIFFERENCES = [
    Difference(
        "training steps are rounded once",
        (
            *_BATCH_NORMS,
            *(name.partition(".")[0] for name in ADAPTED),
            *(
                "mse_loss",
                "smooth_l1_loss",
                "huber_loss",
                "binary_cross_entropy",
                "_softmax_backward_data",
            ),
            *with_in_place("addcmul", "addcdiv", "lerp"),
        ),
        "So a result can be closer to the exact one than PyTorch's.",
        _is_rounded_from_double,
    ),
    Difference(
        "limits of slopes",
        ("gelu_backward", "silu_backward"),
        "At an infinity it is the limit, 0 or 1.",
        _gives_limits,
    ),
    Difference(
        "cross entropy by classes",
        ("binary_cross_entropy_with_logits",),
        "It is the sum of a part for each class, so it keeps its digits where the loss is tiny.",
        _sums_both_classes,
    ),
    Difference(
        "gradients at NaN",
        ("hardtanh_backward", "elu_backward"),
        "The gradient passes where self is NaN.",
        _has_one_rule_for_nan,
    ),
    Difference(
        "8-bit floats beside wider ones",
        ("addcmul", "addcdiv"),
        "with a wider float the wider one",
        _takes_the_wider_float,
    ),
    Difference(
        "the ends of an 8-bit range",
        with_in_place("nan_to_num"),
        "for an infinity the dtype's nearest finite value.",
        _stays_finite,
    ),
]
