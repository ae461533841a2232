#include <pthread.h>
#include <stdlib.h>

#include "tests/runtime/support.h"

Test(status, values_and_names_are_pinned) {
    static const char *const errors[] = {
        "ARGUMENT",      "TYPE",          "SHAPE",     "INDEX",         "OVERFLOW",
        "ZERO_DIVISION", "UNSUPPORTED",   "NOT_FOUND", "OVERLAP",       "READ_ONLY",
        "FIXED_STORAGE", "OUT_OF_MEMORY", "DEVICE",    "DATA_DEPENDENT"};
    cr_expect_str_eq(ow_status_name(0), "OW_OK");
    for (size_t i = 0; i < COUNT(errors); i++)
        cr_expect_str_eq(ow_status_name((ow_status)(i + 1)) + strlen("OW_ERROR_"), errors[i]);
    cr_expect_str_eq(ow_status_name(OW_STATUS_MAX_ENUM), "unknown status");
}

Test(status, a_message_names_the_operator_the_argument_and_the_value) {
    cr_expect_str_empty(ow_last_error());
    HELD ow_tensor *x = counting(OW_INTS(2, 3));
    ow_tensor *values = x, *indices = x;
    cr_expect(ow_median_dim(x, 2, false, &values, &indices) == OW_ERROR_INDEX);
    cr_expect(!values && !indices);
    OK(ow_median(x, NULL)); /* a success leaves the message alone */
    cr_expect_str_eq(ow_last_error(), "median.dim: dim 2 is out of range [-2, 1]");
    FAILS(ow_median(NULL, NULL), OW_ERROR_ARGUMENT, "median: self must not be NULL");
}

Test(status, a_dtype_with_no_meaning_is_refused_with_what_is_offered) {
    HELD ow_tensor *x;
    OK(ow_tensor_empty(OW_COMPLEX64, OW_INTS(1), ow_cpu(), &x));
    FAILS(ow_median(x, NULL), OW_ERROR_UNSUPPORTED,
          "median: complex64 is not supported on cpu (supported: bool, uint8, ");
    cr_expect(strstr(ow_last_error(), "float64). Its kernel cannot serve complex64"));
}

Test(status, a_long_value_is_cut_short) {
    static char name[5000];
    static int64_t size[5000];
    HELD ow_tensor *x = counting(OW_INTS(1));
    memset(name, 'x', sizeof name - 1);
    FAILS(ow_operator_find(name, NULL), OW_ERROR_NOT_FOUND, "no operator is named 'xxx");
    FAILS(ow_permute(x, (ow_ints){size, COUNT(size)}, NULL), OW_ERROR_SHAPE, "... must name each");
}

static void *fail_on_a_fresh_thread(void *started_clean) {
    *(bool *)started_clean = !ow_last_error()[0];
    ow_dtype_from_name("theirs", NULL);
    return NULL;
}

Test(status, each_thread_has_its_own_message) {
    pthread_t thread;
    bool started_clean = false;
    FAILS(ow_dtype_from_name("mine", NULL), OW_ERROR_NOT_FOUND, "mine");
    cr_assert(pthread_create(&thread, NULL, fail_on_a_fresh_thread, &started_clean) == 0);
    pthread_join(thread, NULL);
    cr_expect(started_clean && strstr(ow_last_error(), "mine"));
}

/* Each test has a process of its own, which has not read the environment yet. */

static void expect_environment_refused(const char *name, const char *value, const char *words) {
    setenv(name, value, true);
    HELD ow_tensor *x = counting(OW_INTS(3));
    FAILS(ow_median(x, NULL), OW_ERROR_ARGUMENT, words);
    cr_expect(ow_max_threads() >= 1);
}

Test(environment, an_unknown_instruction_set_is_reported) {
    expect_environment_refused("OPWEAVE_ISA", "avx9",
                               "OPWEAVE_ISA is 'avx9', but this build and processor offer ");
}

Test(environment, a_thread_count_that_is_no_number_is_reported) {
    expect_environment_refused("OPWEAVE_NUM_THREADS", "2x", "OPWEAVE_NUM_THREADS is '2x'");
}

Test(environment, a_thread_count_of_zero_is_reported) {
    expect_environment_refused("OPWEAVE_NUM_THREADS", "0", "a whole number from 1");
}

Test(environment, overrides_the_choices_once) {
    setenv("OPWEAVE_ISA", PLAINEST_ISA, true);
    setenv("OPWEAVE_NUM_THREADS", "7", true);
    cr_expect_str_eq(ow_isa(), PLAINEST_ISA);
    setenv("OPWEAVE_NUM_THREADS", "1", true);
    cr_expect(ow_max_threads() == 7);
}

Test(environment, an_empty_variable_is_unset_and_a_huge_count_is_capped) {
    setenv("OPWEAVE_ISA", "", true);
    setenv("OPWEAVE_NUM_THREADS", "99999999999999999999", true);
    HELD ow_tensor *x = counting(OW_INTS(3));
    OK(ow_median(x, NULL));
    cr_expect(ow_max_threads() == 256);
}
