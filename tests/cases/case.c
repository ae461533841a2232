#include "case.h"

#include <stdlib.h>
#include <string.h>

#include "kit/harness/compare.h"
#include "kit/harness/report.h"
#include "kit/harness/trial.h"

static check_totals totals;

term tensor(ow_dtype dtype, ow_ints shape, const char *elements) {
    array *made = new_array(dtype, shape);
    const char *next = elements;
    for (int64_t at = 0; at < made->count; at++) {
        char *end;
        set_number(made, at, real_number(strtold(next, &end)));
        next = *end ? end : elements;
    }
    return (term){.is_given = true, .tensor = made};
}

term transposed(ow_dtype dtype, ow_ints shape, const char *elements) {
    const term made = tensor(dtype, shape, elements);
    laid_out(made.tensor, TRANSPOSED);
    return made;
}

term plain(ow_value value) { return (term){.is_given = true, .value = value}; }

term named(const char *keyword, term argument) {
    argument.keyword = keyword;
    return argument;
}

static ow_status call_case(const known_case *known, invocation *call) {
    ow_keyword keywords[MAX_TERMS];
    size_t positional = 0, keyword_count = 0;
    for (int i = 0; i < MAX_TERMS && known->arguments[i].is_given; i++) {
        const term *argument = &known->arguments[i];
        ow_value value = argument->value;
        if (argument->tensor) {
            make_image(argument->tensor, 0);
            value = ow_value_tensor(placed_tensor(call, argument->tensor, true));
        }
        if (argument->keyword)
            keywords[keyword_count++] = (ow_keyword){argument->keyword, value};
        else
            call->arguments[positional++] = value;
    }
    const ow_status status = ow_call(known->op, call->arguments, positional, keywords,
                                     keyword_count, call->results, MAX_TERMS);
    return status == OW_OK ? ow_stream_synchronize(checked_device()) : status;
}

/* False if the arguments promote to a dtype that a slim build leaves out. */
static bool judge_case(const known_case *known) {
    invocation *call = allocate(1, sizeof *call);
    set_subject("%s, in case %" PRId64 " %s", known->op, (int64_t)totals.samples + 1,
                known->source ? known->source : "");
    const ow_status status = call_case(known, call);
    const bool is_built = status != OW_ERROR_UNSUPPORTED || !strstr(ow_last_error(), "slim build");
    if (is_built && known->message && !strstr(ow_last_error(), known->message))
        fail("the message lacks '%s': %s", known->message, ow_last_error());
    if (is_built && has_status(status, known->status))
        for (int i = 0; i < MAX_TERMS && known->results[i].is_given; i++)
            compare_tensor("a result", call->results[i].as.tensor,
                           &(result){known->results[i].tensor, .by_value = true}, false);
    release_call(call);
    return is_built;
}

void check_case(known_case known) {
    const ow_operator *op;
    const array *first = known.arguments[0].tensor;
    if (ow_operator_find(known.op, &op) == OW_OK &&
        (!first || ow_operator_supports(op, first->dtype, checked_device().type)) &&
        judge_case(&known))
        totals.samples++;
    else
        totals.refusals++;
    release_allocations();
}

check_totals run_cases(ow_device device) {
    set_checked_device(device);
    totals = (check_totals){.failures = -failure_count()};
    moving_cases();
    image_cases();
    ordering_cases();
    arithmetic_cases();
    attention_cases();
    fft_cases();
    convolution_cases();
    pointwise_cases();
    random_cases();
    training_cases();
    scratch_cases();
    reduction_cases();
    totals.failures += failure_count();
    return totals;
}
