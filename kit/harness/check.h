/* The check of one operator. The generator describes it, and Criterion or a plain `main` runs it.
 */
#pragma once

#include "kit/harness/reference.h"

/* Where an operator's argument lies in its kernel's sample. */
typedef struct sample_field {
    size_t offset, size;
    bool is_pointed_to;
} sample_field;

/* Both lists end in OW_DTYPE_NONE. */
typedef struct cell_lists {
    const ow_dtype *listed;
    const ow_dtype *light; /* one for each instantiation of the kernel and each element size */
    uint64_t servable;     /* a bit for each dtype that the registry could list */
    uint64_t left_out;     /* and for each that it lists, and a slim build lacks */
} cell_lists;

typedef struct ow_operator_check_ {
    const char *name;
    const char *entry;   /* that lists its dtypes in the registry */
    cell_lists cells[2]; /* by device type */
    bool is_pointwise;
    bool infers; /* its shape rule is known to read no element */

    const sample_field *fields; /* in the schema's order */
    void (*samples)(ow_dtype dtype);
    ow_status (*reference)(const void *args, result *results);

    /* The typed entry points. `results` may be NULL, to discard them. */
    ow_status (*call)(const ow_value *arguments, ow_value *results);
    ow_status (*call_out)(const ow_value *arguments, ow_tensor *const *outputs);
} operator_check;

typedef struct check_options {
    ow_device device;
    bool is_light;  /* for sanitizers and emulators: fewer cells, and fewer samples of each */
    bool is_once;   /* one call for each sample, in each form in turn; a light pass is so too */
    ow_dtype dtype; /* only this one, unless it is OW_DTYPE_NONE */
    uint64_t seed;
} check_options;

typedef struct check_totals {
    int cells, refusals, failures;
    int64_t samples;
} check_totals;

/* Failures are described on stderr. */
check_totals run_check(const operator_check *checked, check_options chosen);

void set_checked_device(ow_device device);

/* The instruction set, or "cuda". */
const char *target_name(void);

enum { MOST_THREADS = 7 };

/* Before the library's first call: asks for that many, unless the environment has a number. */
void use_several_threads(void);

/* Every operator's, up to a NULL. */
extern const operator_check *const all_checks[];
