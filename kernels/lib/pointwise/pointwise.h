/* The pointwise engine: it maps a scalar function over broadcast tensors, on every backend.
 *
 * To add an operator, such as hypot:
 *
 * 1. Write its function in a header of any family. The header is compiled for the CPU and for CUDA,
 *    once for each compute type (kernels/lib/math/compute.h). The arguments are the operands, then
 *    the mask as a bool, then the parameters. With `result: bool` it returns a bool.
 *
 *        #ifdef OWK_COMPUTES_FLOAT
 *        OWK_INLINE owk_value hypot_of(owk_value x, owk_value y) { ... }
 *        #endif
 *
 * 2. List it under that header, in the family's kernels.yaml. docs/internals/kernels.md has the
 * keys.
 *
 *        functions:
 *          distances.h:
 *            hypot: {operands: [self, other], kinds: [float]}
 *
 * 3. Give each overload an entry in ops.yaml, with `kernel: <family>/hypot`. Its schema says which
 *    operands are tensors and which are scalars. `inplace: true` adds its in-place form.
 *
 * 4. Define `hypot_reference` in tests/reference/<family>/reference.c: see
 *    tests/reference/pointwise.h.
 *
 * On the CPU the compiler vectorises the function's loop. Where it cannot, say `vector: [float32]`
 * in the function's line, and write hypot_vector(x, y) in cpu/distances.h. Or say `block`, and
 * write hypot_block(results, x, y, count) there, with arrays for the operands and values for the
 * parameters. `results` may be one of those arrays. */
#pragma once

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

/* The generator refuses a function beyond these. The arrays are the operands and the mask. */
enum { OWK_MAP_ARRAYS = OWK_MAX_OPERANDS - 1, OWK_MAP_INPUTS = 8 };

/* The result's dtype, from the cell's. */
typedef enum owk_map_result {
    OWK_RESULT_SAME,
    OWK_RESULT_FLOAT, /* integers and bool give float32, and are computed in it */
    OWK_RESULT_BOOL,
    OWK_RESULT_REAL, /* a complex dtype gives that of its parts */
} owk_map_result;

/* What becomes of a scalar or a 0-d tensor that the cell's dtype does not hold. Unless a rule says
 * otherwise, such an integer is an error, and such a float is taken in the compute type. */
typedef enum owk_map_scalars {
    OWK_SCALARS_FIT,
    OWK_SCALARS_WRAP,
    OWK_SCALARS_ROUND,      /* a float is rounded to the cell's dtype */
    OWK_SCALARS_COMPARE,    /* so it is here, and integers keep their order whatever their dtypes */
    OWK_SCALARS_BOUND,      /* inputs 1 and 2 are a lower and an upper bound, and may be None */
    OWK_SCALARS_TRUTH,      /* all that counts is whether it is zero */
    OWK_SCALARS_FILL,       /* as owk_check_fill has it */
    OWK_SCALARS_EXPONENT,   /* the function is pow, and a whole exponent is never rounded */
    OWK_SCALARS_SUBSTITUTE, /* inputs 1 to 3 stand in for NaN, inf and -inf, and may be None */
} owk_map_scalars;

/* One argument of a call. Without a tensor it is the scalar, which may be None. */
typedef struct owk_map_input {
    const char *name;
    const ow_tensor *tensor;
    ow_scalar scalar;
} owk_map_input;

typedef struct owk_map_request {
    const struct owk_map_function *function;
    const owk_map_input *inputs;
    bool is_flat; /* every tensor is contiguous, and has the output's shape */
} owk_map_request;

typedef ow_status owk_map_kernel(owk_call *call, const owk_map_request *request);

/* A function's own refusals, if its line says `check: true`. */
typedef ow_status owk_map_check(const owk_call *call, const owk_map_input *inputs);

/* A function's line in kernels.yaml, and the cells that one operator has of it. */
typedef struct owk_map_function {
    const char *word; /* that chooses it, where an operator has several; NULL for None */
    int operand_count, parameter_count;
    bool has_mask, divides, is_slow, keeps_integers, is_in_place;
    owk_map_result result;
    owk_map_scalars scalars;
    owk_map_check *check;
    owk_map_kernel *const (*cells)[OWK_TARGET_COUNT];
    const uint8_t *row_of; /* each dtype, in those cells */
} owk_map_function;

/* The shape rule, and then the cell's kernel. */
ow_status owk_map(owk_call *call, const owk_map_function *function, const owk_map_input *inputs);

/* The same, with the function that the string argument `name` chooses. */
ow_status owk_map_chosen(owk_call *call, const char *name, const char *word,
                         const owk_map_function *functions, size_t count,
                         const owk_map_input *inputs);

/* For the backward step of an activation that is given its result: a negative factor below zero
 * leaves no trace of the input's sign. */
static inline ow_status owk_map_check_invertible(const owk_map_input *factor,
                                                 const owk_map_input *is_result) {
    if (owk_cast_scalar(is_result->scalar, OW_BOOL).as.boolean &&
        owk_cast_scalar(factor->scalar, OW_FLOAT64).as.real < 0)
        return owk_fail(OW_ERROR_ARGUMENT, "%s is %s, but must not be negative when %s is true",
                        factor->name, owk_scalar_text(factor->scalar).text, is_result->name);
    return OW_OK;
}

static inline int owk_map_array_count(const owk_map_function *function) {
    return function->operand_count + function->has_mask;
}

/* The dtype in which the operands meet. */
static inline ow_dtype owk_map_common_dtype(const owk_map_function *function, ow_dtype cell) {
    const bool floats = function->result == OWK_RESULT_FLOAT && owk_kind_of(cell) < OWK_KIND_FLOAT;
    return floats ? OW_FLOAT32 : cell;
}

OWK_END_C
