"""The operator that one of ATen's names means. An `out` overload is its operator's `_out` form."""

from collections.abc import Container

_NAMESPACES = ("aten::", "opweave::", "torch.ops.aten.", "aten.")

# An operator's out overload is usually `name.out` or `name.overload_out`, or for a backward
# `name.grad_input`. These are all of ATen's others, whether or not Opweave has the operator:
# unlisted, `max.out` would be taken for `max`. tests/conformance holds them to PyTorch's list.
_IRREGULAR = dict(
    pair.split("=")
    for pair in """
    _add_relu.out=_add_relu.Tensor  _linalg_det.result=_linalg_det
    _linalg_eigh.eigenvalues=_linalg_eigh  _linalg_slogdet.sign=_linalg_slogdet
    _linalg_solve_ex.result=_linalg_solve_ex  _linalg_svd.U=_linalg_svd
    _slow_conv2d_forward.output=_slow_conv2d_forward
    adaptive_avg_pool3d_backward.grad_input=_adaptive_avg_pool3d_backward
    add.out=add.Tensor  all.all_out=all  all.out=all.dim  any.all_out=any  any.out=any.dim
    arange.start_out=arange.start_step  bernoulli.float_out=bernoulli.p
    copysign.out=copysign.Tensor  div.out=div.Tensor  div.out_mode=div.Tensor_mode
    divide.out=divide.Tensor  divide.out_mode=divide.Tensor_mode  empty.out=empty.memory_format
    fractional_max_pool2d.output=fractional_max_pool2d
    fractional_max_pool3d.output=fractional_max_pool3d  frobenius_norm.out=frobenius_norm.dim
    geqrf.a=geqrf  kthvalue.values=kthvalue  ldexp.out=ldexp.Tensor
    linalg_cholesky_ex.L=linalg_cholesky_ex  linalg_eigh.eigvals=linalg_eigh
    linalg_inv_ex.inverse=linalg_inv_ex
    linalg_matrix_rank.out_tol_tensor=linalg_matrix_rank.tol_tensor
    linalg_pinv.out_rcond_tensor=linalg_pinv.rcond_tensor  linalg_svd.U=linalg_svd
    log_sigmoid_forward.output=log_sigmoid_forward
    max.dim_max=max.dim  max.out=max.other  max.unary_out=max  mean.dtype_out=mean
    mean.out=mean.dim  median.dim_values=median.dim
    min.dim_min=min.dim  min.out=min.other  min.unary_out=min  mode.values=mode
    mul.out=mul.Tensor  multilabel_margin_loss_forward.output=multilabel_margin_loss_forward
    multiply.out=multiply.Tensor  nanmedian.dim_values=nanmedian.dim
    nll_loss2d_forward.output=nll_loss2d_forward  nll_loss_forward.output=nll_loss_forward
    norm.dtype_out=norm.ScalarOpt_dim_dtype  norm.out=norm.ScalarOpt_dim
    prod.int_out=prod.dim_int  qr.Q=qr  range.out=range.step  range.out_=range
    slow_conv3d_forward.output=slow_conv3d_forward
    sort.values=sort  sort.values_stable=sort.stable  std.out=std.dim
    sub.out=sub.Tensor  subtract.out=subtract.Tensor  sum.IntList_out=sum.dim_IntList  svd.U=svd
    topk.values=topk  triangular_solve.X=triangular_solve  true_divide.out=true_divide.Tensor
    var.out=var.dim  xlogy.OutScalar_Other=xlogy.Scalar_Other
    xlogy.OutScalar_Self=xlogy.Scalar_Self  xlogy.OutTensor=xlogy.Tensor
    """.split()  # noqa: SIM905
)


def without_namespace(name: str) -> str:
    return next((name.removeprefix(each) for each in _NAMESPACES if name.startswith(each)), name)


def functional_name(name: str) -> str:
    """`add.Tensor` for `add.out`, and `relu` for `relu.default`. Any other name is its own."""
    if name in _IRREGULAR:
        return _IRREGULAR[name]
    base, _, overload = name.partition(".")
    if overload in ("out", "default") or (overload == "grad_input" and base.endswith("_backward")):
        return base
    return name.removesuffix("_out") if overload else name


def resolve(word: str, known: Container[str]) -> str:
    """The known name that a word means; or, for a message, the word without its namespace."""
    name = without_namespace(word)
    return next((each for each in (word, name, functional_name(name)) if each in known), name)
