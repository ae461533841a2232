/* Small calls whose answers are written out. One with a `source` was suggested by that public
 * report, of a library that got it wrong or could not do it. */
#pragma once

#include "kit/harness/check.h"

/* An argument or a result. */
typedef struct term {
    bool is_given;
    const char *keyword;
    array *tensor;
    ow_value value;
} term;

/* `elements` are numbers between spaces, in row-major order. They repeat until it is full. */
term tensor(ow_dtype dtype, ow_ints shape, const char *elements);

/* As `tensor`, but column-major in memory. */
term transposed(ow_dtype dtype, ow_ints shape, const char *elements);

term plain(ow_value value);
term named(const char *keyword, term argument);

static inline term integer(int64_t value) { return plain(ow_value_int(value)); }
static inline term real(double value) { return plain(ow_value_float(value)); }
static inline term string(const char *value) { return plain(ow_value_string(value)); }
static inline term ints(ow_ints value) { return plain(ow_value_ints(value)); }

enum { MAX_TERMS = 12 };

typedef struct known_case {
    const char *op;
    term arguments[MAX_TERMS], results[MAX_TERMS];
    ow_status status;
    const char *message; /* a part of the error's */
    const char *source;
} known_case;

/* Calls it by name, if the build has the operator for the dtype that it needs. */
void check_case(known_case known);

void moving_cases(void);
void image_cases(void);
void ordering_cases(void);
void arithmetic_cases(void);
void attention_cases(void);
void fft_cases(void);
void convolution_cases(void);
void pointwise_cases(void);
void random_cases(void);
void training_cases(void);
void scratch_cases(void);
void reduction_cases(void);

/* All of those. `samples` counts the cases that ran, and `refusals` those that the build lacks. */
check_totals run_cases(ow_device device);
