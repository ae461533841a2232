/* Calls any operator by name, with arguments made from its table of parameters. Whatever they are,
 * a status comes back; a failure has a message, and changes nothing; a success writes only where it
 * may; and nothing leaks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "regions.h"
#include "tensors.h"

enum {
    MOST_ARGUMENTS = 32,
    MOST_RESULTS = 16,
    MOST_OUTPUT_ELEMENTS = 1 << 17,
    MOST_TRIES = 8,
    MOST_OPERATORS = 1 << 16,
};

typedef struct request {
    const ow_operator *op;
    ow_keyword arguments[MOST_ARGUMENTS + 1]; /* in the schema's order, and then perhaps `out` */
    size_t count;
} request;

/* PyTorch's signature does not mark these, which are written only in training. */
static bool is_running_statistic(const request *call, const ow_parameter *parameter) {
    enum { TRAINING = 5 };
    const ow_value *training = &call->arguments[TRAINING].value;
    return strcmp(ow_operator_name(call->op), "native_batch_norm") == 0 &&
           strncmp(parameter->name, "running_", strlen("running_")) == 0 &&
           training->type == OW_TYPE_BOOL && training->as.boolean;
}

static bool is_written(const request *call, size_t index) {
    const ow_parameter *parameter = ow_operator_parameter(call->op, index);
    return !parameter || parameter->is_written || is_running_statistic(call, parameter);
}

/* A pointwise operator may write to the very elements that it reads. */
static bool starts_as_an_output(const request *call, const ow_tensor *input) {
    for (size_t i = 0; i < call->count; i++) {
        const ow_tensors tensors = tensors_in(&call->arguments[i].value);
        for (size_t j = 0; j < tensors.size && is_written(call, i); j++)
            if (ow_tensor_data(tensors.data[j]) == ow_tensor_data(input))
                return true;
    }
    return false;
}

/* Byte by byte, and so with none of the library's own reasoning about overlap. */
static void check_writes(const request *call) {
    /* These take their items in turn, as calls of their own, so two items may share memory. */
    const bool may_overlap = strstr(ow_operator_name(call->op), "_foreach_") != NULL;
    for (size_t i = 0; i < call->count; i++) {
        const ow_tensors tensors = tensors_in(&call->arguments[i].value);
        for (size_t j = 0; j < tensors.size && is_written(call, i); j++) {
            require(!ow_tensor_is_read_only(tensors.data[j]), "a read-only output was taken");
            require(claim(tensors.data[j]) || may_overlap, "outputs that overlap were taken");
        }
    }
    require(is_the_rest_unchanged(), "memory changed outside the outputs");
    for (size_t i = 0; i < call->count; i++) {
        const ow_tensors tensors = tensors_in(&call->arguments[i].value);
        for (size_t j = 0; j < tensors.size && !is_written(call, i); j++)
            require(may_overlap || starts_as_an_output(call, tensors.data[j]) ||
                        !is_partly_claimed(tensors.data[j]),
                    "an output that overlaps an input was taken");
    }
}

static void check_results(ow_status status, const ow_value *results) {
    for (const ow_value *result = results; result < results + MOST_RESULTS; result++) {
        require(status == OW_OK || result->type == OW_TYPE_NONE, "a failure left a result");
        if (result->type == OW_TYPE_TENSOR && result->as.tensor)
            touch_ends(result->as.tensor);
        const ow_tensor_list *list =
            result->type == OW_TYPE_TENSOR_LIST ? result->as.tensor_list : NULL;
        for (size_t i = 0; i < ow_tensor_list_size(list); i++)
            touch_ends(ow_tensor_list_get(list, i));
    }
}

/* Some of the arguments go by position, and the rest by keyword. */
static bool succeeds(const request *call, ow_value *results) {
    const char *name = ow_operator_name(call->op);
    if (getenv("OPWEAVE_FUZZ_VERBOSE")) {
        fprintf(stderr, "%s\n", name);
        for (size_t i = 0; i < call->count; i++)
            describe(&call->arguments[i]);
    }
    const size_t placed = choose(4) == 3 ? (size_t)choose(call->count + 1) : 0;
    ow_value positional[MOST_ARGUMENTS + 1];
    for (size_t i = 0; i < placed; i++)
        positional[i] = call->arguments[i].value;

    remember_memory();
    const ow_status status =
        ow_call(name, placed ? positional : NULL, placed, call->arguments + placed,
                call->count - placed, results, MOST_RESULTS);
    require(status == OW_OK || strncmp(ow_last_error(), name, strlen(name)) == 0,
            "the message does not name the operator");
    if (!is_the_rest_unchanged()) {
        require(status == OW_OK, "a failure changed an argument");
        check_writes(call);
    }
    check_results(status, results);
    return status == OW_OK;
}

static void draw_argument(request *call, size_t index) {
    const ow_parameter *parameter = ow_operator_parameter(call->op, index);
    call->arguments[index] = (ow_keyword){parameter->name, any_argument(parameter)};
}

/* Few random calls get past a shape rule. So the last argument that a refusal names is drawn again,
 * or else any one. */
static bool succeeds_in_the_end(request *call, ow_value *results) {
    for (int tries = 1; !succeeds(call, results); tries++) {
        if (tries == MOST_TRIES)
            return false;
        size_t blamed = (size_t)choose(call->count);
        const char *cause = ow_last_error() + strlen(ow_operator_name(call->op));
        for (size_t i = choose(4) ? 0 : call->count; i < call->count; i++)
            if (strstr(cause, call->arguments[i].name))
                blamed = i;
        draw_argument(call, blamed);
    }
    return true;
}

static void release_all(ow_value *results) {
    for (int i = 0; i < MOST_RESULTS; i++)
        ow_value_release(&results[i]);
}

/* Mostly of the results' own shapes, so that the kernel is reached. */
static ow_value any_outputs(const ow_operator *op, const ow_value *results) {
    const size_t count = ow_operator_result_count(op);
    const ow_tensor **outputs = (const ow_tensor **)temporary(count * sizeof(ow_tensor *));
    for (size_t i = 0; i < count; i++) {
        const ow_tensor *model = results[i].as.tensor;
        if (!model) /* the call leaves it out */
            outputs[i] = NULL;
        else if (rarely() || ow_tensor_numel(model) > MOST_OUTPUT_ELEMENTS)
            outputs[i] = choose(2) ? any_tensor() : NULL;
        else
            outputs[i] = any_tensor_like(ow_tensor_dtype(model), ow_tensor_shape(model));
    }
    return ow_value_tensors((ow_tensors){outputs, count});
}

/* For each operator, its successes in which no tensor was empty. */
static long full_calls[MOST_OPERATORS];

static bool is_full(const request *call, const ow_value *results) {
    for (size_t i = 0; i <= call->count; i++) {
        const ow_tensors tensors =
            tensors_in(i < call->count ? &call->arguments[i].value : results);
        for (size_t j = 0; j < tensors.size; j++)
            if (tensors.data[j] && ow_tensor_numel(tensors.data[j]) == 0)
                return false;
    }
    return true;
}

__attribute__((destructor)) static void report_reach(void) {
    size_t reached = 0, rarest = 0;
    for (size_t i = 0; i < ow_operator_count(); i++) {
        reached += full_calls[i] > 0;
        rarest = full_calls[i] < full_calls[rarest] ? i : rarest;
    }
    printf("%zu of %zu operators succeeded on tensors with elements; the rarest, %s, %ld times\n",
           reached, ow_operator_count(), ow_operator_name(ow_operator_at(rarest)),
           full_calls[rarest]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ow_manual_seed(0); /* so that an input repeats */
    begin_input(data, size);
    const size_t high = (size_t)choose(256), low = (size_t)choose(256);
    const size_t index = (high * 256 + low) % ow_operator_count();
    request call = {.op = ow_operator_at(index)};
    begin_tensors(call.op);
    while (call.count < ow_operator_parameter_count(call.op))
        draw_argument(&call, call.count++);

    ow_value results[MOST_RESULTS];
    if (succeeds_in_the_end(&call, results)) {
        full_calls[index] += is_full(&call, results);
        if (ow_operator_has_out(call.op)) {
            call.arguments[call.count++] = (ow_keyword){"out", any_outputs(call.op, results)};
            release_all(results);
            succeeds(&call, results);
        }
    }
    release_all(results);
    end_tensors();
    end_input();
    return 0;
}
