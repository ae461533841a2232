/* All that a family's references and samples need. Its generated header includes this. */
#pragma once

#include "kit/harness/layouts.h"
#include "kit/harness/patterns.h"
#include "kit/harness/random.h"

/* What a reference expects of one result. Unless it says otherwise, the same bits. */
typedef struct result {
    array *tensor;
    bool is_left_out;     /* it must be NULL, as `output_mask` can ask; then `tensor` is too */
    bool by_value;        /* any NaN will do for a NaN, and any true for true */
    bool has_strides;     /* unless the caller gives the output, it has those of `tensor` */
    double ulps, margin;  /* by value, and within so many last places, plus so much */
    const array *view_of; /* the argument whose storage it shares; else its own is fresh */

    struct result *items; /* of a `Tensor[]` */
    size_t item_count;
    ow_value value; /* of any other type */
} result;

/* Checks the operator on these arguments, and frees every array. The generated `try_` function of
 * each kernel calls it. */
void check_sample(const void *args);

/* How many random samples to make, where a full pass makes `count`. It is fewer in a light pass,
 * and none once the cell's verdict is in. */
int rounds(int count);
bool is_full_pass(void);

ow_device checked_device(void);
ow_dtype checked_dtype(void); /* of the cell */

/* For a `Generator?`: NULL or a generator. Both it and the default one get a new state. */
ow_generator *any_generator(void);
