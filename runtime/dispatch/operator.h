/* How generated code describes an operator to the runtime. */
#pragma once

#include "runtime/tensor/device.h"
#include "runtime/tensor/dtype.h"

OWK_BEGIN_C

/* The generator refuses a signature beyond these. */
#define OWK_MAX_ARGUMENTS 32
#define OWK_MAX_RESULTS 16
#define OWK_MAX_FIXED_LENGTH 8

/* An argument, and where its C form lies in the kernel's struct of arguments. */
typedef struct owk_parameter {
    ow_parameter info;
    uint16_t offset;
    bool is_promoted;   /* its dtype has a part in the cell's */
    bool is_pointed_to; /* an optional whose type has no None of its own */
} owk_parameter;

/* How the promoted arguments' dtypes give the cell's: see promotion.h. */
typedef enum owk_promotion {
    OWK_PROMOTION_NONE,
    OWK_PROMOTION_ARITHMETIC,
    OWK_PROMOTION_COMPARISON, /* uint64 with a signed dtype is uint64, and no error */
    OWK_PROMOTION_WIDENING,   /* a 0-d integer widens the others too */
    OWK_PROMOTION_EXACT,      /* both of those, for a kernel that reads each operand as it is */
} owk_promotion;

struct owk_call;

struct ow_operator {
    const char *name, *schema, *doc;
    const char *derived_from; /* the entry that lists a derived form's dtypes; else NULL */
    const owk_parameter *parameters;
    const ow_parameter *results;
    size_t parameter_count, result_count;
    size_t dispatch_parameter; /* whose dtype picks the cell, if none are promoted */
    owk_promotion promotion;
    owk_dtype_set offered[OWK_BACKEND_COUNT];
    owk_dtype_set servable[OWK_BACKEND_COUNT]; /* what one more line in the registry could add */
    owk_dtype_set left_out[OWK_BACKEND_COUNT]; /* what the registry has, and a slim build lacks */
    owk_dtype_set *traced;                     /* for each backend: what is in the trace file */
    bool has_out, is_pointwise, crosses_devices;
    bool is_foreach; /* each item is checked as a call of its own */
    /* What follows the checks of a call that only infers. An old outside library has none. */
    ow_status (*shape_rule)(struct owk_call *call, const void *args);
    /* `outputs` are the caller's, or NULL. `results` may be NULL; after a failure they are zero. */
    ow_status (*run)(const void *args, ow_tensor *const *outputs, ow_value *results);
};

typedef struct owk_registry {
    const ow_operator *const *operators; /* sorted by name */
    size_t count;
} owk_registry;

extern const owk_registry owk_built_in_registry;

/* An argument's C form; NULL for a pointed-to None. */
static inline const void *owk_argument(const void *args, const owk_parameter *parameter) {
    const void *field = (const char *)args + parameter->offset;
    if (parameter->is_pointed_to)
        memcpy((void *)&field, field, sizeof field);
    return field;
}

/* The tensors in an argument, of which a `Tensor?` or `Tensor?[]` may hold NULL. */
static inline ow_tensors owk_tensors_in(const void *args, const owk_parameter *parameter) {
    const void *value = owk_argument(args, parameter);
    const ow_type type = value ? parameter->info.type : OW_TYPE_NONE;
    ow_tensors tensors = {(const ow_tensor *const *)value, type == OW_TYPE_TENSOR};
    if (type == OW_TYPE_TENSORS)
        memcpy(&tensors, value, sizeof tensors);
    return tensors;
}

/* Refuses what is no value of its type: NULL, a list with no data, an enum out of range. */
ow_status owk_check_argument(const ow_parameter *parameter, const void *value);

OWK_END_C
