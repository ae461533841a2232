/* Between the engine's front, which every target compiles, and its backends. */
#pragma once

#include "kernels/common/temporary.h"
#include "kernels/pointwise/pointwise.h"

OWK_BEGIN_C

/* A function compiled for one compute type. Each backend has its own form of it. */
typedef struct owk_map_code owk_map_code;

typedef struct owk_map_source {
    const ow_tensor *tensor;
    bool is_rounded;      /* to the job's common dtype, once it is in the compute type */
    owk_element constant; /* in the compute type; it stands in for a tensor that is NULL */
} owk_map_source;

/* A map that is not empty, and that has nothing left to check. */
typedef struct owk_map_job {
    const ow_tensor *output;
    int64_t count;
    ow_dtype common, compute;
    int array_count, input_count;
    bool is_flat, is_slow;
    owk_map_source sources[OWK_MAP_INPUTS];
} owk_map_job;

/* The output is operand 0, and sets the order. The sources follow. */
static inline void owk_map_loop_of(const owk_map_job *job, owk_loop *loop) {
    owk_loop_init(loop, owk_shape(job->output));
    owk_loop_add_tensor(loop, job->output);
    for (int i = 0; i < job->array_count; i++) {
        if (job->sources[i].tensor)
            owk_loop_add_tensor(loop, job->sources[i].tensor);
        else
            loop->operand_count++;
    }
    owk_loop_sort(loop, 0);
    owk_loop_merge(loop);
}

/* An integer of any dtype. */
typedef struct owk_integer {
    uint64_t bits;
    bool is_negative;
} owk_integer;

OWK_INLINE owk_integer owk_integer_of(uint64_t bits, bool is_signed) {
    const owk_integer integer = {bits, is_signed && (int64_t)bits < 0};
    return integer;
}

/* 0, 1 or 2, as `a` is below, at or above `b`. */
OWK_INLINE uint64_t owk_order_of(owk_integer a, owk_integer b) {
    if (a.is_negative != b.is_negative)
        return a.is_negative ? 0 : 2;
    return (uint64_t)(a.bits >= b.bits) + (a.bits > b.bits);
}

/* -1, 0 or 1, as it is below, within or above the range of an integer dtype. */
OWK_INLINE int owk_side_of(owk_integer integer, ow_dtype dtype) {
    if (integer.is_negative)
        return -((int64_t)integer.bits < owk_least_integer(dtype));
    return integer.bits > owk_largest_integer(dtype);
}

OWK_INLINE uint64_t owk_end_of(ow_dtype dtype, int side) {
    return side < 0 ? (uint64_t)owk_least_integer(dtype) : owk_largest_integer(dtype);
}

/* The front: it settles the scalars, checks the data, and runs the job. */
#define owk_map_apply OWK_PER_TARGET(owk_map_apply)
ow_status owk_map_apply(owk_call *call, const owk_map_request *request, const owk_map_code *code);

/* Each backend provides the rest. */
#define owk_map_run OWK_PER_TARGET(owk_map_run)
ow_status owk_map_run(owk_call *call, const owk_map_job *job, const owk_map_code *code);

/* owk_order_of, in uint64. Its two parameters say whether each operand is signed. */
#define owk_map_order OWK_PER_TARGET(owk_map_order)
const owk_map_code *owk_map_order(void);

#define owk_map_check_divisors OWK_PER_TARGET(owk_map_check_divisors)
ow_status owk_map_check_divisors(owk_call *call, const owk_map_input *divisors);

/* Copies a 0-d integer into `fitted`, which has the cell's dtype. Beyond the range on
 * `harmless_side` it becomes that end of the range; on any other side it is an error. */
#define owk_map_fit OWK_PER_TARGET(owk_map_fit)
ow_status owk_map_fit(owk_call *call, const owk_map_input *input, int harmless_side,
                      const ow_tensor *fitted);

static inline ow_status owk_fail_misfit(const char *name, ow_scalar value, ow_dtype dtype) {
    return owk_fail(OW_ERROR_OVERFLOW, "%s %s does not fit in %s", name,
                    owk_scalar_text(value).text, ow_dtype_name(dtype));
}

static inline ow_status owk_fail_zero_divisor(const char *name) {
    return owk_fail(OW_ERROR_ZERO_DIVISION, "integer division by zero: %s holds a 0", name);
}

OWK_END_C
