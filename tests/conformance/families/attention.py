import math
from dataclasses import replace

import torch

from ..differences import Difference, SignatureDifference

_ENTRY = "nn.functional.scaled_dot_product_attention"
_FOR_CPU = "_scaled_dot_product_flash_attention_for_cpu"


def _compute_dtype(x):
    return torch.float64 if x.dtype == torch.float64 else torch.float32


def _exactly(query, key, value, attn_mask=None, is_causal=False, scale=None, **_):
    """The output, the logsumexp and the scores, in double."""
    query, key, value = (x.double() for x in (query, key, value))
    if query.ndim > 2:
        key, value = (x.repeat_interleave(query.shape[-3] // x.shape[-3], -3) for x in (key, value))
    scores = query @ key.mT * (1 / math.sqrt(key.shape[-1]) if scale is None else scale)
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        scores = scores.where(attn_mask, -math.inf)
    elif attn_mask is not None:
        scores = scores + attn_mask.double()
    if is_causal:
        scores = scores + torch.full(scores.shape[-2:], -math.inf).triu(1)
    logsumexp = scores.logsumexp(-1).nan_to_num(neginf=0)
    return (scores - logsumexp[..., None]).exp() @ value, logsumexp, scores


def _forward(query, **arguments):
    output, logsumexp, _ = _exactly(query, **arguments)
    return output.to(query.dtype), logsumexp.to(_compute_dtype(query))


def _backward(grad_out, query, key, value, output, logsumexp, **options):
    """From the saved results as they are given, rounded."""
    scores = _exactly(query, key, value, **options)[2]
    grad, queries = grad_out.double(), query.double()
    group = query.shape[-3] // key.shape[-3]
    keys, values = (x.double().repeat_interleave(group, -3) for x in (key, value))
    weights = (scores - logsumexp[..., None]).exp()
    slopes = weights * (grad @ values.mT - (grad * output.double()).sum(-1, keepdim=True))
    slopes *= options.get("scale") or 1 / math.sqrt(key.shape[-1])
    shared = (
        x.unflatten(-3, (-1, group)).sum(-3) for x in (slopes.mT @ queries, weights.mT @ grad)
    )
    return [x.to(query.dtype) for x in (slopes @ keys, *shared)]


def _flash_backward(**arguments):
    arguments["out"] = arguments.pop("output")
    return getattr(torch.ops.aten, f"{_FOR_CPU}_backward")(**arguments)


def _without_dropout(samples):
    for sample in samples:
        inputs = dict(zip(("query", "key", "value"), (sample.input, *sample.args), strict=True))
        yield inputs | sample.kwargs | {"dropout_p": 0.0}


def _fused(samples):
    """Those that do not broadcast, with four dimensions."""
    for arguments in _without_dropout(samples):
        arguments.pop("enable_gqa", None)
        query, key, value = (arguments[name] for name in ("query", "key", "value"))
        if query.ndim == key.ndim == 4 and query.shape[3] == value.shape[3] and key.numel():
            yield {"is_causal": False} | arguments


def _with_saved_results(samples):
    for arguments in _fused(samples):
        output, logsumexp = _forward(**arguments)
        yield arguments | {"grad_out": output.flip(-1), "output": output, "logsumexp": logsumexp}


def _is_near_the_exact_answer(call, mine, _):
    """Half a last place from it, and what rounding the scores costs. PyTorch's fused kernel is
    further off in narrow floats, and misreads a last dimension that is not adjacent."""
    arguments = {name: x for name, x in call.arguments.items() if name != "out"}
    query, key = arguments["query"], arguments["key"]
    wide = replace(call, arguments=arguments).map_tensors(
        lambda x: x.double() if x.is_floating_point() else x
    )
    exact = (_backward if "grad_out" in arguments else _forward)(**wide.arguments)
    size = 1 + (query.double().abs() @ key.double().abs().amax((*range(key.ndim - 1),))).max()
    slip = size * torch.finfo(_compute_dtype(query)).eps

    def is_near(x, y):
        info = torch.finfo(x.dtype)
        y = y.clamp(info.min, info.max) if x.dtype == torch.float8_e4m3fn else y
        bound = info.eps / 2 * (y.abs() + info.tiny) + slip * (1 + y.abs().max())
        return x.shape == y.shape and bool(((x.double() - y).abs() <= bound).all())

    return all(is_near(x, y) for x, y in zip(mine, exact, strict=False))


ADAPTED = {
    "scaled_dot_product_attention": (_ENTRY, _without_dropout),
    "attention_forward": (_ENTRY, _fused),
    "attention_backward": (_ENTRY, _with_saved_results),
    _FOR_CPU: (_ENTRY, _fused),
    f"{_FOR_CPU}_backward": (_ENTRY, _with_saved_results),
}
ORACLES = {
    "attention_forward": _forward,
    "attention_backward": lambda **arguments: [*_backward(**arguments), None],
    f"{_FOR_CPU}_backward": _flash_backward,
}

DIFFERENCES = [
    Difference(
        "attention rounds once",
        tuple(ADAPTED),
        "Scores, weights and sums are computed in `float32` or wider, and each result is rounded",
        _is_near_the_exact_answer,
    ),
]

SIGNATURE_DIFFERENCES = [
    SignatureDifference("attention_forward", "`attention_forward` is Opweave's own", None),
    SignatureDifference("attention_backward", "and so is `attention_backward`", None),
    SignatureDifference(
        "the forward's output is not named out",
        "PyTorch names that argument `out`, which here is the keyword for the caller's outputs",
        "Tensor out, Tensor logsumexp",
        "Tensor output, Tensor logsumexp",
    ),
]
