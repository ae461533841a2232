/* One sample, and the calls that are made with it. */
#pragma once

#include "kit/harness/check.h"
#include "kit/harness/placement.h"

enum { MAX_ARGUMENTS = 32, MAX_RESULTS = 16, MAX_TENSORS = 64, GUARD_BYTES = 256 };

typedef enum call_form { TYPED, TYPED_OUT, BY_NAME, BY_NAME_OUT, FORM_COUNT } call_form;

typedef struct trial {
    const operator_check *check;
    const ow_operator *op;
    size_t argument_count, result_count;
    ow_value values[MAX_ARGUMENTS]; /* but for the tensors themselves, which are */
    arrays tensors[MAX_ARGUMENTS];
    ow_generator_state default_state, own_state; /* before each call */

    ow_status status;
    const char *message; /* how a failure's begins, if more is known than the operator's name */
    result expected[MAX_RESULTS];

    call_form form; /* of the latest call */
    const array *outputs[MAX_RESULTS];
} trial;

/* One call's tensors, each in memory of its own. */
typedef struct invocation {
    ow_value arguments[MAX_ARGUMENTS], results[MAX_RESULTS];
    ow_tensor *outputs[MAX_RESULTS];
    placement placed[MAX_TENSORS];
    bool is_written[MAX_TENSORS];
    int placed_count;
    bool is_repeated;           /* so what it updates has been updated before */
    int64_t failing_allocation; /* counted from 1; 0 for none */
    int64_t allocations;        /* that the call asked for */
} invocation;

trial *new_trial(const operator_check *check, const void *args);
void describe_trial(const trial *t, int sample_number);

/* Calls in that form, or without outputs where there can be none, and checks all that follows. */
bool check_call(trial *t, call_form form);

/* The steps of check_call, for a caller that tampers with the call between them. */
invocation *prepare_call(trial *t, call_form form);
ow_tensor *placed_tensor(invocation *call, const array *source, bool is_written);
array *output_like(const array *model, ow_dtype dtype);
bool finish_call(const trial *t, invocation *call, ow_status expected);
void release_call(invocation *call);
