/* Makes a prepared call, and judges its status, its results and what became of its arguments. */
#include <stdio.h>
#include <string.h>

#include "kit/harness/compare.h"
#include "kit/harness/generators.h"
#include "kit/harness/report.h"
#include "kit/harness/strain.h"
#include "kit/harness/watched_memory.h"

/* The first few arguments go by position, and the rest by keyword. */
static ow_status call_by_name(const trial *t, invocation *call) {
    ow_keyword keywords[MAX_ARGUMENTS + 1];
    size_t positional = 0, named = 0;
    for (size_t i = 0; i < t->argument_count; i++) {
        const ow_parameter *parameter = ow_operator_parameter(t->op, i);
        if (named > 0 || parameter->is_keyword_only || one_in(4))
            keywords[named++] = (ow_keyword){parameter->name, call->arguments[i]};
        else
            positional++;
    }
    const ow_tensors outputs = {(const ow_tensor *const *)call->outputs, t->result_count};
    if (t->form == BY_NAME_OUT)
        keywords[named++] = (ow_keyword){"out", ow_value_tensors(outputs)};
    return ow_call(t->check->name, call->arguments, positional, keywords, named, call->results,
                   t->result_count);
}

/* Results start as a pointer to nothing in particular, which a failure must clear. */
static ow_status invoke(const trial *t, invocation *call) {
    if (t->form == TYPED_OUT)
        return t->check->call_out(call->arguments, call->outputs);
    for (size_t i = 0; i < t->result_count; i++)
        call->results[i] =
            (ow_value){ow_operator_result(t->op, i)->type, .as.tensor = (ow_tensor *)call};
    return t->form == TYPED ? t->check->call(call->arguments, call->results)
                            : call_by_name(t, call);
}

static bool judge_storage(const char *name, const invocation *call, const ow_tensor *actual,
                          const array *view_of) {
    for (int i = 0; i < call->placed_count; i++) {
        const bool shares = ow_tensor_shares_storage(actual, call->placed[i].tensor);
        if (shares != (call->placed[i].source == view_of))
            return fail("%s %s an argument's storage", name, shares ? "shares" : "does not share");
    }
    return true;
}

static bool judge_fresh(const char *name, const invocation *call, const ow_tensor *actual,
                        const result *expected) {
    return compare_tensor(name, actual, expected, true) &&
           judge_storage(name, call, actual, expected->view_of);
}

static bool judge_list(const char *name, const invocation *call, const ow_tensor_list *actual,
                       const result *expected) {
    if (ow_tensor_list_size(actual) != expected->item_count)
        return fail("%s has %zu tensors, not %zu", name, ow_tensor_list_size(actual),
                    expected->item_count);
    for (size_t i = 0; i < expected->item_count; i++)
        if (!judge_fresh(name, call, ow_tensor_list_get(actual, i), &expected->items[i]))
            return false;
    return true;
}

static bool is_written_argument(const invocation *call, const ow_tensor *tensor) {
    for (int i = 0; i < call->placed_count; i++)
        if (call->placed[i].tensor == tensor && call->is_written[i])
            return true;
    return false;
}

static bool judge_result(const trial *t, const invocation *call, size_t i) {
    const ow_parameter *declared = ow_operator_result(t->op, i);
    const ow_value actual = call->results[i];
    const result *expected = &t->expected[i];
    char name[32];
    snprintf(name, sizeof name, "result %zu", i);
    if (t->form != TYPED_OUT && actual.type != declared->type)
        return fail("%s has the wrong type", name);
    if (expected->is_left_out)
        return t->form == TYPED_OUT || !actual.as.tensor || fail("%s is not left out", name);
    if (t->form == BY_NAME_OUT && actual.as.tensor != call->outputs[i])
        return fail("%s is not the caller's output", name);
    if (call->outputs[i])
        return compare_tensor(name, call->outputs[i], expected, false);
    if (declared->type == OW_TYPE_TENSOR_LIST)
        return judge_list(name, call, actual.as.tensor_list, expected);
    if (declared->type != OW_TYPE_TENSOR)
        return compare_value(name, actual, expected);
    if (declared->is_written && !is_written_argument(call, actual.as.tensor))
        return fail("%s is not the argument that was written", name);
    return judge_fresh(name, call, actual.as.tensor, expected);
}

/* With no results, the reference may give the items of a first argument that is written. */
static bool judge_written_list(const trial *t, const invocation *call) {
    for (size_t i = 0; t->result_count == 0 && i < t->expected[0].item_count; i++)
        if (!compare_tensor("a written item", call->arguments[0].as.tensors.data[i],
                            &t->expected[0].items[i], false))
            return false;
    return true;
}

static bool judge_failure(const trial *t, invocation *call) {
    const char *start = t->message ? t->message : t->check->name;
    bool is_cleared = true;
    for (size_t i = 0; i < t->result_count; i++) {
        const ow_value left = call->results[i];
        if (left.type == OW_TYPE_TENSOR || left.type == OW_TYPE_TENSOR_LIST)
            is_cleared &= t->form == TYPED && !left.as.tensor;
        call->results[i] = ow_value_none();
    }
    if (!is_cleared)
        return fail("the call failed, but left a result");
    return strncmp(ow_last_error(), start, strlen(start)) == 0 ||
           fail("the message \"%s\" does not begin \"%s\"", ow_last_error(), start);
}

static bool judge(const trial *t, invocation *call, ow_status expected) {
    rewind_generators(t);
    count_allocations(call->failing_allocation);
    stack_mark(MAKE_MARK);
    const ow_status at_once = invoke(t, call);
    const bool has_kept_to_stack = stack_mark(READ_MARK);
    call->allocations = count_allocations(0);
    if (at_once != expected && is_skipped(at_once))
        return true;
    if (call->failing_allocation && call->allocations >= call->failing_allocation)
        expected = OW_ERROR_OUT_OF_MEMORY;
    if (at_once != OW_OK && at_once == expected && !judge_failure(t, call))
        return false;
    /* A device reports what it found in the data when it is waited for, and may have written. */
    const ow_status status = at_once == OW_OK ? ow_stream_synchronize(checked_device()) : at_once;
    if (!has_status(status, expected) || !judge_generators(t, at_once != OW_OK))
        return false;
    if (!has_kept_to_stack)
        return fail("it used more than 64 KB of its caller's stack");
    for (size_t i = 0; i < t->result_count && status == OW_OK; i++)
        if (!judge_result(t, call, i))
            return false;
    if (status == OW_OK && !judge_written_list(t, call))
        return false;
    for (int i = 0; i < call->placed_count; i++) {
        const result *updated = call->placed[i].source->afterwards;
        if (updated && status == OW_OK && !call->is_repeated &&
            !compare_tensor("an updated argument", call->placed[i].tensor, updated, false))
            return false;
        const bool may_differ = call->is_written[i] && at_once == OW_OK;
        if (!is_intact(&call->placed[i], may_differ))
            return fail(may_differ ? "memory outside tensor %d was written" : "tensor %d changed",
                        i);
    }
    return true;
}

bool finish_call(const trial *t, invocation *call, ow_status expected) {
    const bool passed = judge(t, call, expected);
    release_call(call);
    return passed;
}
