#include "kit/harness/strain.h"

#include <string.h>

#include "kit/harness/report.h"
#include "kit/harness/watched_memory.h"

enum {
    STACK_ALLOWED = 64 << 10,
    STACK_MARKED = 32 << 10,
    FEWEST_FOR_THREADS = 4096, /* elements */
};

static int64_t larger(int64_t count, const array *a) {
    return a && a->count > count ? a->count : count;
}

int64_t size_of_trial(const trial *t) {
    int64_t size = 0;
    for (size_t i = 0; i < t->argument_count; i++)
        for (size_t j = 0; j < t->tensors[i].size; j++)
            size = larger(size, t->tensors[i].data[j]);
    for (size_t i = 0; i < t->result_count; i++)
        size = larger(size, t->expected[i].tensor);
    return size;
}

static bool check_shortages(trial *t, call_form form) {
    for (int64_t failing = 1;; failing++) {
        invocation *call = prepare_call(t, form);
        ow_trim_scratch();
        call->failing_allocation = failing;
        if (!finish_call(t, call, OW_OK))
            return fail("that was with allocation %" PRId64 " failing", failing);
        if (call->allocations < failing)
            return true;
    }
}

static bool has_temporaries;

void allow_temporaries(void) { has_temporaries = true; }

static bool check_warm_call(trial *t) {
    if (has_temporaries)
        return true;
    invocation *call = prepare_call(t, TYPED_OUT);
    must(t->check->call_out(call->arguments, call->outputs));
    call->is_repeated = true;
    return finish_call(t, call, OW_OK) &&
           (call->allocations == 0 ||
            fail("a warm call made %" PRId64 " allocations", call->allocations));
}

bool check_allocations(trial *t) {
    return check_shortages(t, TYPED) &&
           (!t->check->call_out || (check_shortages(t, TYPED_OUT) && check_warm_call(t)));
}

static bool is_inexact(const result *expected) {
    return expected->tensor && (expected->ulps > 0 || expected->margin > 0);
}

static bool same_elements(const array *a, const array *b) {
    return memcmp(a->elements, b->elements, (size_t)(a->count * size_of(a->dtype))) == 0;
}

bool check_thread_counts(trial *t) {
    if (checked_device().type != OW_DEVICE_CPU || t->result_count == 0 ||
        !is_inexact(&t->expected[0]) || size_of_trial(t) < FEWEST_FOR_THREADS)
        return true;
    static const int32_t counts[] = {1, 2, MOST_THREADS};
    const array *alone[MAX_RESULTS] = {NULL};
    bool is_same = true;
    for (int run = 0; run < COUNT_OF(counts) && is_same; run++) {
        invocation *call = prepare_call(t, TYPED);
        for (size_t i = 0; i < t->result_count; i++)
            call->results[i].type = OW_TYPE_TENSOR;
        must(ow_set_max_threads(counts[run]));
        must(t->check->call(call->arguments, call->results));
        for (size_t i = 0; i < t->result_count; i++) {
            if (t->expected[i].is_left_out)
                continue;
            const array *got = read_tensor(call->results[i].as.tensor);
            alone[i] = alone[i] ? alone[i] : got;
            is_same = is_same && (same_elements(got, alone[i]) ||
                                  fail("result %zu on %d threads has other bits than on one", i,
                                       (int)counts[run]));
        }
        release_call(call);
    }
    return is_same;
}

/* Sanitizers have frames of their own, and the shim runs a card's work in the caller. */
static bool can_measure_stack(void) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return false;
#else
    return checked_device().type == OW_DEVICE_CPU;
#endif
}

/* The stack grows down, so the start of this frame is what lies beyond the allowance. */
__attribute__((noinline)) static bool visit_stack(bool marks) {
    unsigned char frame[STACK_MARKED + STACK_ALLOWED], *beyond = frame;
    __asm__ volatile("" : "+r"(beyond) : : "memory"); /* it holds what earlier calls left */
    if (marks)
        memset(beyond, 0xc3, STACK_MARKED);
    __asm__ volatile("" : : "r"(beyond) : "memory");
    return marks || (beyond[0] == 0xc3 && memcmp(beyond, beyond + 1, STACK_MARKED - 1) == 0);
}

bool stack_mark(stack_step step) { return !can_measure_stack() || visit_stack(step == MAKE_MARK); }
