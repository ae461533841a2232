/* The kit's engine for pointwise functions. The built-in one looks inside tensors and calls, which
 * an outside library must not. */
#pragma once

#include <opweave/kernel.h>

OWK_BEGIN_C

/* The generator refuses a function beyond these. The arrays are the operands and the mask. */
enum { OWK_MAPPED_ARRAYS = 3, OWK_MAPPED_INPUTS = 8 };

/* A function's line in kernels.yaml, as one operator uses it. */
typedef struct owk_mapped_function {
    int operand_count, parameter_count;
    bool has_mask, is_slow, is_in_place;
    enum { OWK_MAPS_TO_SAME, OWK_MAPS_TO_FLOAT, OWK_MAPS_TO_BOOL, OWK_MAPS_TO_REAL } result;
} owk_mapped_function;

/* One argument of a call. Without a tensor it is the scalar. */
typedef struct owk_mapped_input {
    const char *name;
    const ow_tensor *tensor;
    ow_scalar scalar;
} owk_mapped_input;

/* A call that has nothing left to check. */
typedef struct owk_mapping {
    ow_rows rows; /* of the output, and then of each array; a constant's are empty */
    int64_t count;
    ow_dtype common, compute; /* in which the operands meet, and in which they are computed */
    int operand_count, array_count, input_count;
    bool gives_bool, is_slow;
    bool is_rounded[OWK_MAPPED_ARRAYS];       /* to `common`, once it is in `compute` */
    owk_element constants[OWK_MAPPED_INPUTS]; /* in `compute` */
} owk_mapping;

ow_status owk_mapping_shape(ow_context *call, const owk_mapped_function *function,
                            const owk_mapped_input *inputs);

/* After the shape rule. */
ow_status owk_plan_mapping(ow_context *call, const owk_mapped_function *function,
                           const owk_mapped_input *inputs, owk_mapping *mapping);

typedef ow_status owk_mapping_kernel(ow_context *call, const owk_mapping *mapping);

/* `inputs` has `count` values for each operand, `count` bytes for the mask, and one value for each
 * parameter. The results are values too, or bools, and may be exactly over an input. */
typedef void owk_mapping_loop(void *results, const void *const *inputs, int64_t count);

/* `on_pairs` may be NULL. Its arrays and results are `count` pairs of bfloat16, at any alignment,
 * whose halves widen and narrow with no shuffle. */
void owk_map_on_cpu(const owk_mapping *mapping, owk_mapping_loop *loop, owk_mapping_loop *on_pairs);

OWK_INLINE float owk_half_of_pair(const void *pairs, int64_t at, int half) {
    const uint32_t bits = (uint32_t)owk_load_bits((const char *)pairs + 4 * at, 4);
    return owk_bits_float(half ? bits & 0xffff0000 : bits << 16);
}

/* The nearest bfloat16 is its upper half. */
OWK_INLINE uint32_t owk_rounded_bits(float value) {
    const uint32_t bits = owk_float_bits(value);
    return isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
}

OWK_INLINE void owk_store_pair(void *pairs, int64_t at, float first, float second) {
    owk_store_bits((char *)pairs + 4 * at, 4,
                   owk_rounded_bits(first) >> 16 | (owk_rounded_bits(second) & 0xffff0000));
}

/* Before such a loop. */
#ifdef __clang__
#define OWK_INDEPENDENT
#else
#define OWK_INDEPENDENT _Pragma("GCC ivdep")
#endif

OWK_END_C
