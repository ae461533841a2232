/* One call of an operator: begin (arguments, device, dtype), shape rule, kernel, end. */
#pragma once

#include "runtime/dispatch/operator.h"
#include "runtime/memory/scratch.h"
#include "runtime/platform/settings.h"
#include "runtime/tensor/tensor.h"

OWK_BEGIN_C

typedef enum owk_call_mode {
    OWK_RUNS,
    OWK_INFERS,    /* only the shape rule runs: it must read no element, and change no argument */
    OWK_REHEARSES, /* a pointwise operator makes every check, and stops before it writes */
} owk_call_mode;

typedef struct owk_call {
    ow_dtype dtype;   /* of the cell */
    ow_device device; /* whose kernel runs, and where outputs go */
    ow_stream stream;
    owk_target target;
    /* Tensors get here through owk_output and its kin. A shape rule or a kernel stores any other
     * result itself: `call->results[0].as.scalar = ...`. */
    ow_value results[OWK_MAX_RESULTS];

    const ow_operator *op;
    const void *args;
    ow_tensor *const *given; /* the caller's outputs, or NULL */
    owk_scratch_block *scratch;
    int32_t previous_cuda_device; /* -1 if none was entered */
    ow_status scratch_failure;    /* the true cause behind an OW_ERROR_OUT_OF_MEMORY */
    owk_call_mode mode;
    bool is_in_place; /* a pointwise operator writes over its first operand, whatever its schema */
} owk_call;

/* owk_call_end must follow, whatever owk_call_begin returns. */
ow_status owk_call_begin(owk_call *call, const ow_operator *op, const void *args,
                         ow_tensor *const *given);
ow_status owk_call_end(owk_call *call, ow_status status, ow_value *results);

/* The checks of owk_call_begin, for a call that owk_call_init has started. */
ow_status owk_check_call(owk_call *call);

/* What owk_call_end does apart from the results and the message. */
ow_status owk_call_leave(owk_call *call, ow_status status);

/* As an operator's `run`, with placeholders for results. */
ow_status owk_infer(const ow_operator *op, const void *args, ow_tensor *const *outputs,
                    ow_value *results);

/* For a shape rule that would have to read elements, in a call that only infers. */
ow_status owk_fail_for_data(void);

/* Memory on the call's device until the call ends, aligned to 64 bytes. NULL after a failure, which
 * is OW_ERROR_OUT_OF_MEMORY. Take it before the first write to an output. */
void *owk_scratch(owk_call *call, int64_t size);
void *owk_scratch_on(owk_call *call, ow_device device, int64_t size);

OWK_END_C
