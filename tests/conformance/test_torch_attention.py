"""The kernels for PyTorch's fused attention, as CPU kernels of the overloads that are CUDA's.

So PyTorch's own autograd hands each backward what its forward saved.
"""

import pytest
import torch
from opweave.torch._attention import KERNELS
from opweave.torch._calls import DeclinedError
from torch.utils._pytree import tree_map_only

FLASH, EFFICIENT, CUDNN, FOR_CPU = (
    f"_scaled_dot_product_{name}"
    for name in (
        "flash_attention",
        "efficient_attention",
        "cudnn_attention",
        "flash_attention_for_cpu",
    )
)


def _layouts(results):
    def layout(x):
        steps = [stride for size, stride in zip(x.shape, x.stride(), strict=True) if size > 1]
        return x.dtype, x.shape, steps if x.numel() else None

    return tree_map_only(torch.Tensor, layout, tuple(results))


def _held_to_meta(name, kernel):
    def checked(*args, **kwargs):
        def on_meta(x):
            return torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device="meta")

        results = kernel(*args, **kwargs)
        meta_args, meta_kwargs = tree_map_only(torch.Tensor, on_meta, (args, kwargs))
        expected = getattr(torch.ops.aten, name).default(*meta_args, **meta_kwargs)
        assert _layouts(results) == _layouts(expected), name
        return results

    return checked


@pytest.fixture(autouse=True)
def _kernels_on_the_cpu():
    with torch.library._scoped_library("aten", "IMPL") as library:
        for name, (_, kernel) in KERNELS.items():
            if not name.startswith(FOR_CPU):
                library.impl(name, _held_to_meta(name, kernel), "CPU")
        yield


def _inputs(queries=5, keys=5, width=8, dtype=torch.float32):
    torch.manual_seed(0)
    shapes = (2, queries, 4, 8), (2, keys, 2, 8), (2, keys, 2, width)
    return [torch.randn(shape).to(dtype).transpose(1, 2).requires_grad_() for shape in shapes]


def _fused(name, inputs, bias=None, dropout_p=0.0, is_causal=False):
    if name == EFFICIENT:  # which has no grouped heads
        inputs = [inputs[0], *(x.repeat_interleave(2, 1) for x in inputs[1:])]
    before = () if name == FLASH else (bias, True)
    return getattr(torch.ops.aten, name)(*inputs, *before, dropout_p, is_causal, scale=0.3)[0]


def _weights(query, key, bias):
    scores = query.float() @ key.float().repeat_interleave(2, 1).mT * 0.3
    return (scores + bias).softmax(-1)


def _assert_alike(output, expected, inputs):
    grad = torch.randn_like(output)
    tolerance = {"atol": 0.05, "rtol": 0.02} if output.dtype == torch.bfloat16 else {}
    torch.testing.assert_close(output, expected.to(output.dtype), **tolerance)
    mine, theirs = (
        torch.autograd.grad(each, inputs, grad.to(each.dtype)) for each in (output, expected)
    )
    torch.testing.assert_close(mine, theirs, **tolerance)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize(("keys", "is_causal"), [(7, False), (5, True), (7, True)])
@pytest.mark.parametrize("name", [FLASH, EFFICIENT, CUDNN])
def test_results_and_gradients(name, keys, is_causal, dtype):
    query, key, value = inputs = _inputs(5, keys, 8 if name == FLASH else 6, dtype)
    last_seen = keys if not is_causal else keys - 5 if name == FLASH else 0
    bias = torch.full((5, keys), -torch.inf).triu(last_seen + 1)
    expected = _weights(query, key, bias) @ value.float().repeat_interleave(2, 1)
    _assert_alike(_fused(name, inputs, is_causal=is_causal), expected, inputs)


@pytest.mark.parametrize("name", [EFFICIENT, CUDNN])
def test_bias(name):
    query, key, value = inputs = _inputs()
    bias = torch.randn(4, 5, 5, requires_grad=name == EFFICIENT)
    expected = _weights(query, key, bias) @ value.repeat_interleave(2, 1)
    output = _fused(name, inputs, bias.expand(2, 4, 5, 5))
    _assert_alike(output, expected, [*inputs, bias] if bias.requires_grad else inputs)


@pytest.mark.parametrize("name", [FLASH, EFFICIENT, CUDNN])
def test_the_backward_drops_what_the_forward_did(name):
    query, key, value = inputs = _inputs(queries=40, keys=8)

    def dropped(values, seed):
        torch.manual_seed(seed)
        return _fused(name, (query, key, values), dropout_p=0.25)

    identity = torch.eye(8).expand(2, 2, 8, 8)
    kept = dropped(identity, 1) != 0
    assert 0.7 < kept.float().mean() < 0.8
    assert not kept.equal(dropped(identity, 2) != 0)
    expected = (_weights(query, key, 0) * kept / 0.75) @ value.repeat_interleave(2, 1)
    _assert_alike(dropped(value, 1), expected, inputs)


def test_the_efficient_kernel_may_leave_the_logsumexp_out():
    with torch.no_grad():
        assert getattr(torch.ops.aten, EFFICIENT)(*_inputs(), None, False)[1].numel() == 0


def test_the_cpus_overloads_give_pytorchs_results():
    inputs = [x.detach() for x in _inputs()]
    mask = {"attn_mask": torch.randn(5, 5)}
    saved = getattr(torch.ops.aten, FOR_CPU)(*inputs, **mask)
    backward = torch.randn_like(saved[0]), *inputs, *saved, 0.0, False
    for name, arguments in ((FOR_CPU, inputs), (f"{FOR_CPU}_backward", backward)):
        results = KERNELS[name][1](*arguments, **mask)
        expected = getattr(torch.ops.aten, name)(*arguments, **mask)
        torch.testing.assert_close(results, expected)
        assert _layouts(results) == _layouts(expected)


def test_a_debug_mask_is_left_to_pytorch():
    with pytest.raises(DeclinedError, match="debug mask"):
        KERNELS[FLASH][1](*_inputs(), 0.0, False, True)
