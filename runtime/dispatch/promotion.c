#include "runtime/dispatch/promotion.h"

#include "runtime/platform/error.h"
#include "runtime/tensor/scalar.h"

/* The float itself, and the wider ones that have each of its values. */
static owk_dtype_set holders_of(ow_dtype dtype) {
#define HOLDERS(held, holders) [held] = (holders),
    static const owk_dtype_set wider[] = {OWK_FOR_EACH_HELD_FLOAT(HOLDERS)};
    return wider[dtype] | (owk_dtype_set)1 << dtype;
}

/* One of the two if it holds the other, and else the first of float16, bfloat16 and float32 that
 * holds both. */
static ow_dtype promote_floats(ow_dtype a, ow_dtype b) {
    const owk_dtype_set both = holders_of(a) & holders_of(b);
    return owk_set_has(both, a) ? a : owk_set_has(both, b) ? b : (ow_dtype)__builtin_ctzll(both);
}

/* `b` is complex, and `a` may be. */
static ow_dtype promote_by_parts(ow_dtype a, ow_dtype b) {
    const ow_dtype parts = promote_floats(owk_part_dtype(a), owk_part_dtype(b));
    if (parts == owk_part_dtype(b))
        return b;
    if (parts == owk_part_dtype(a) && parts != a)
        return a;
    return parts == OW_FLOAT64 ? OW_COMPLEX128 : OW_COMPLEX64;
}

/* OW_DTYPE_NONE for uint64 with a signed dtype, which nothing holds both of. */
static ow_dtype promote(ow_dtype a, ow_dtype b) {
    if (a == b)
        return a;
    if (owk_kind_of(a) > owk_kind_of(b))
        return promote(b, a);
    const owk_dtype_row low = owk_dtype_info(a), high = owk_dtype_info(b);
    if (low.kind >= OWK_KIND_FLOAT)
        return high.kind == OWK_KIND_FLOAT ? promote_floats(a, b) : promote_by_parts(a, b);
    if (low.kind == high.kind)
        return low.size > high.size ? a : b;
    if (low.kind != OWK_KIND_UNSIGNED || high.kind != OWK_KIND_SIGNED || low.size < high.size)
        return b;
    switch (a) {
    case OW_UINT8: return OW_INT16;
    case OW_UINT16: return OW_INT32;
    case OW_UINT32: return OW_INT64;
    default: return OW_DTYPE_NONE;
    }
}

typedef enum operand_form { SCALAR, NO_DIMENSIONS, DIMENSIONS, FORM_COUNT } operand_form;

/* The operands so far. Only those of the greatest priority have a part in `dtype`. */
typedef struct promotion_state {
    owk_promotion rule;
    int priority;
    ow_dtype dtype;
    bool has_complex;
    const char *conflict; /* the argument that has no dtype in common with `dtype` */
    ow_dtype conflict_dtype;
} promotion_state;

/* A complex number has a float's priority, so that a float tensor sets its precision. */
static int priority_of(owk_kind kind, operand_form form) {
    const int category = (kind > OWK_KIND_BOOL) + (kind >= OWK_KIND_FLOAT);
    return category * FORM_COUNT + (int)form;
}

static void add_operand(promotion_state *state, const char *name, ow_dtype dtype,
                        operand_form form) {
    const owk_kind kind = owk_kind_of(dtype);
    if (state->rule >= OWK_PROMOTION_WIDENING && kind < OWK_KIND_FLOAT)
        form = DIMENSIONS;
    const int priority = priority_of(kind, form);
    state->has_complex |= kind == OWK_KIND_COMPLEX;
    if (priority > state->priority) {
        state->priority = priority;
        state->dtype = dtype;
        state->conflict = NULL;
    } else if (priority == state->priority && dtype != state->dtype) {
        const ow_dtype common = promote(state->dtype, dtype);
        if (common != OW_DTYPE_NONE) {
            state->dtype = common;
        } else if (state->rule == OWK_PROMOTION_COMPARISON || state->rule == OWK_PROMOTION_EXACT) {
            state->dtype = OW_UINT64;
        } else {
            state->conflict = name;
            state->conflict_dtype = dtype;
        }
    }
}

static ow_dtype dtype_of_scalar(ow_scalar scalar) {
    switch (scalar.kind) {
    case OW_SCALAR_BOOL: return OW_BOOL;
    case OW_SCALAR_UINT: return scalar.as.unsigned_integer > INT64_MAX ? OW_UINT64 : OW_INT64;
    case OW_SCALAR_FLOAT: return OW_FLOAT32;
    case OW_SCALAR_COMPLEX: return OW_COMPLEX64;
    default: return OW_INT64;
    }
}

static void add_tensor(promotion_state *state, const char *name, const ow_tensor *tensor) {
    if (tensor->storage->is_wrapped_number)
        add_operand(state, name,
                    dtype_of_scalar(owk_scalar_from_element(owk_data(tensor), tensor->dtype)),
                    SCALAR);
    else
        add_operand(state, name, tensor->dtype, tensor->geometry.ndim ? DIMENSIONS : NO_DIMENSIONS);
}

ow_status owk_promote_arguments(const ow_operator *op, const void *args, ow_dtype *dtype) {
    /* A factory's `dtype`, if it is given, overrules its scalars. */
    const owk_parameter *dispatched = &op->parameters[op->dispatch_parameter];
    if (dispatched->info.type == OW_TYPE_DTYPE) {
        *dtype = *(const ow_dtype *)owk_argument(args, dispatched);
        if (*dtype != OW_DTYPE_NONE)
            return OW_OK;
    }
    promotion_state state = {.rule = op->promotion, .priority = -1, .dtype = OW_FLOAT32};
    for (size_t i = 0; i < op->parameter_count; i++) {
        const owk_parameter *parameter = &op->parameters[i];
        if (!parameter->is_promoted)
            continue;
        if (parameter->info.type == OW_TYPE_SCALAR) {
            const ow_scalar *scalar = owk_argument(args, parameter);
            if (scalar->kind != OW_SCALAR_NONE)
                add_operand(&state, parameter->info.name, dtype_of_scalar(*scalar), SCALAR);
        }
        const ow_tensors tensors = owk_tensors_in(args, parameter);
        for (size_t j = 0; j < tensors.size; j++)
            if (tensors.data[j])
                add_tensor(&state, parameter->info.name, tensors.data[j]);
    }
    if (state.conflict)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, and no dtype holds both that and %s",
                        state.conflict, ow_dtype_name(state.conflict_dtype),
                        ow_dtype_name(state.dtype));
    const bool becomes_complex = state.has_complex && owk_kind_of(state.dtype) != OWK_KIND_COMPLEX;
    *dtype = becomes_complex ? promote(state.dtype, OW_COMPLEX64) : state.dtype;
    return OW_OK;
}
