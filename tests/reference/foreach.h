/* The references and samples of every _foreach_ operator, from those of its pointwise function. */
#pragma once

#include "tests/reference/pointwise.h"

/* How the operator takes an input of the function. */
typedef enum foreach_input {
    BY_DEFAULT, /* it does not */
    SHARED_SCALAR,
    SHARED_TENSOR,
    TENSOR_LIST,
    SCALAR_LIST,
    SCALARS_IN_TENSOR,
} foreach_input;

typedef struct foreach_form {
    const pointwise_form *item; /* in place or not, as the operator is */
    foreach_input inputs[POINTWISE_INPUTS];
    ow_value defaults[POINTWISE_INPUTS];
    uint64_t listed; /* a bit for each dtype that every backend of this build has */
} foreach_form;

/* A sample. Each input is in the one member that its form names. */
typedef struct foreach_args {
    pointwise_args shared;
    arrays tensor_lists[POINTWISE_INPUTS];
    ow_scalars scalar_lists[POINTWISE_INPUTS];
} foreach_args;

ow_status foreach_expect(const foreach_form *form, const foreach_args *args, result *results);
void foreach_samples(const foreach_form *form, ow_dtype dtype);
