#include <pthread.h>

#include "tests/runtime/support.h"

static ledger book;

static void start(void) { allocate_through(&book); }

static void finish(void) {
    ow_trim_scratch();
    cr_expect(is_balanced(&book));
}

TestSuite(scope, .init = start, .fini = finish);

static ow_scope *begin(void) {
    ow_scope *scope;
    OK(ow_scope_begin(&scope));
    return scope;
}

/* It adds 1 to `releases` when it goes. */
static ow_tensor *watched(int *releases) {
    static int64_t data[2];
    ow_tensor *tensor;
    OK(ow_tensor_wrap_strided(data, OW_INT64, OW_INTS(2), NULL, ow_cpu(), false, count_release,
                              releases, &tensor));
    return tensor;
}

Test(scope, releases_what_every_kind_of_call_made) {
    int releases = 0;
    ow_scope *scope = begin();
    ow_tensor *x = watched(&releases), *view, *sum, *same;
    ow_tensor_list *parts, *sums;
    ow_value named;
    OK(ow_detach(x, &view));
    OK(ow_add_tensor(x, view, ow_int(1), &sum));
    OK(ow_add_scalar_(sum, ow_int(1), ow_int(1), &same));
    OK(ow_split_with_sizes(x, OW_INTS(1, 1), 0, &parts));
    OK(ow_foreach_add_scalar(OW_TENSORS(x, sum), ow_int(1), &sums));
    OK(ow_call("neg", VALUES(ow_value_tensor(x)), KEYWORDS({"out", ow_value_tensor(sum)}), &named,
               1));
    OK(ow_infer("detach", VALUES(ow_value_tensor(x)), NO_KEYWORDS, &named, 1));
    OK(ow_neg(x, NULL));
    cr_expect(releases == 0);
    OK(ow_scope_end(scope));
    cr_expect(releases == 1);
}

Test(scope, allows_a_release_inside_it) {
    int releases = 0;
    ow_tensor *outside = watched(&releases), *same;
    ow_scope *scope = begin();
    ow_tensor *x = watched(&releases);
    ow_tensor_list *parts;
    OK(ow_split_with_sizes(x, OW_INTS(1, 1), 0, &parts));
    ow_tensor_release(x);
    ow_tensor_list_release(parts);
    cr_expect(releases == 1);
    OK(ow_zero_(outside, &same));
    ow_tensor_release(same);
    OK(ow_zero_(outside, &same));
    ow_tensor_release(ow_tensor_retain(watched(&releases)));
    OK(ow_scope_end(scope));
    cr_expect(releases == 2);
    ow_tensor_release(outside);
    cr_expect(releases == 3);
}

Test(scope, lets_a_result_be_kept_retained_or_detached) {
    int kept = 0, for_good = 0;
    ow_scope *outer = begin();
    ow_tensor *outers = watched(&kept);
    ow_scope *inner = begin();
    ow_tensor_list *parts;
    OK(ow_split_with_sizes(watched(&kept), OW_INTS(1, 1), 0, &parts));
    ow_scope_keep_list(parts);
    ow_scope_keep(ow_scope_keep(watched(&kept)));
    ow_scope_keep(outers);
    ow_tensor *retained = ow_tensor_retain(watched(&for_good));
    ow_tensor *detached = ow_scope_detach(watched(&for_good));
    OK(ow_scope_end(inner));
    cr_expect(kept == 0);
    ow_tensor *last = ow_scope_keep(watched(&for_good));
    OK(ow_scope_end(outer));
    cr_expect(kept == 3 && for_good == 0);
    ow_tensor_release(retained);
    ow_tensor_release(detached);
    ow_tensor_release(last);
    cr_expect(for_good == 3);
}

Test(scope, ends_those_inside_it_and_only_once) {
    int releases = 0;
    ow_scope *outer = begin(), *inner = begin();
    for (int i = 0; i < 3000; i++)
        watched(&releases);
    OK(ow_scope_end(outer));
    cr_expect(releases == 3000);
    FAILS(ow_scope_end(inner), OW_ERROR_ARGUMENT, "not open on this thread");
    OK(ow_scope_end(NULL));
    FAILS(ow_scope_begin(NULL), OW_ERROR_ARGUMENT, "scope is NULL");
}

static void *make_elsewhere(void *scope) {
    FAILS(ow_scope_end(scope), OW_ERROR_ARGUMENT, "not open on this thread");
    return counting(OW_INTS(2));
}

Test(scope, belongs_to_its_thread) {
    ow_scope *scope = begin();
    pthread_t thread;
    void *made;
    cr_assert(pthread_create(&thread, NULL, make_elsewhere, scope) == 0);
    cr_assert(pthread_join(thread, &made) == 0);
    OK(ow_scope_end(scope));
    cr_expect(holds(made, OW_INTS(0, 1)));
    ow_tensor_release(made);
}

Test(scope, a_shortage_changes_nothing) {
    HELD ow_tensor *x = counting(OW_INTS(2));
    ow_scope *scope = begin();
    ow_tensor *result;
    book.failing_request = book.requests + 1;
    FAILS(ow_add_scalar_(x, ow_int(1), ow_int(1), &result), OW_ERROR_OUT_OF_MEMORY, "add_.Scalar");
    book.failing_request = book.requests + 2;
    FAILS(ow_neg(x, &result), OW_ERROR_OUT_OF_MEMORY, "neg");
    cr_expect(!result && holds(x, OW_INTS(0, 1)));
    OK(ow_scope_end(scope));
}
