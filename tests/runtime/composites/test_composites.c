/* Composites of several steps, from ops.yaml in this folder. */
#include <math.h>

#include "tests/runtime/support.h"

extern const ow_operator owk_operator_probe_center, owk_operator_probe_above;

static ow_tensor *floats(ow_dtype dtype, ow_ints shape, ow_floats values) {
    HELD ow_tensor *wide = NULL;
    ow_tensor *made;
    OK(ow_tensor_wrap((void *)values.data, OW_FLOAT64, shape, &wide));
    OK(ow_tensor_empty(dtype, shape, ow_cpu(), &made));
    OK(ow_copy_(made, wide, NULL));
    return made;
}

/* Whether it has these values, once they are rounded to its dtype. */
static bool has(const ow_tensor *tensor, ow_floats values) {
    const ow_dtype dtype = ow_tensor_dtype(tensor);
    HELD ow_tensor *wanted = floats(dtype, ow_tensor_shape(tensor), values);
    return (size_t)ow_tensor_numel(tensor) == values.size &&
           !memcmp(ow_tensor_data(tensor), ow_tensor_data(wanted),
                   values.size * ow_dtype_size(dtype));
}

Test(composite, rounds_a_narrow_float_once) {
    /* In bfloat16, 1 + 2^-8 would be 1, and 1 + 256 would be 256. */
    HELD ow_tensor *x = floats(OW_BFLOAT16, OW_INTS(2), OW_FLOATS(0x1p-8, -256)), *y = NULL;
    OK(ow_probe_softsign(x, &y));
    cr_expect(ow_tensor_dtype(y) == OW_BFLOAT16 && has(y, OW_FLOATS(1.0 / 257, -256.0 / 257)));
    OK(ow_probe_softsign_out(x, x));
    cr_expect(has(x, OW_FLOATS(1.0 / 257, -256.0 / 257)));
}

Test(composite, takes_the_branch_that_its_arguments_choose) {
    HELD ow_tensor *x = floats(OW_FLOAT16, OW_INTS(2), OW_FLOATS(1, 3));
    HELD ow_tensor *weight = floats(OW_FLOAT32, OW_INTS(2), OW_FLOATS(2, 5));
    HELD ow_tensor *plain = NULL, *center = NULL, *weighted = NULL, *first = NULL, *second = NULL;
    OK(ow_probe_center(x, 0, NULL, &plain, &center));
    cr_expect(has(plain, OW_FLOATS(-1, 1)) && has(center, OW_FLOATS(2)));
    OK(ow_probe_center(x, 0, weight, &weighted, NULL));
    cr_expect(ow_tensor_dtype(weighted) == OW_FLOAT32 && has(weighted, OW_FLOATS(-2, 5)));
    OK(ow_probe_nested(x, true, &first));
    OK(ow_probe_nested(x, false, &second));
    cr_expect(has(first, OW_FLOATS(-0.5, -0.75)) && has(second, OW_FLOATS(-1, 1)));
}

Test(composite, has_lists_attributes_and_numbers_for_tensors) {
    HELD ow_tensor *x = floats(OW_BFLOAT16, OW_INTS(1), OW_FLOATS(5)), *y = NULL;
    OK(ow_probe_padded(x, OW_TENSORS(x, x), &y));
    cr_expect(ow_tensor_dtype(y) == OW_BFLOAT16 && has(y, OW_FLOATS(-INFINITY, -3, 15, 15)));

    HELD ow_tensor *whole = counting(OW_INTS(2, 2)), *places = NULL;
    ow_tensor_list *halves;
    OK(ow_probe_halves(whole, 2, &halves));
    cr_expect(holds(ow_tensor_list_get(halves, 1), OW_INTS(2, 3)));
    cr_expect(ow_tensor_shares_storage(ow_tensor_list_get(halves, 1), whole));
    OK(ow_probe_above(ow_tensor_list_get(halves, 1), &places));
    cr_expect(holds(places, OW_INTS(0, 1)));
    ow_tensor_list_release(halves);
}

Test(composite, writes_in_place_last) {
    HELD ow_tensor *x = floats(OW_BFLOAT16, OW_INTS(1), OW_FLOATS(-288)), *same = NULL;
    HELD ow_tensor *grad = floats(OW_BFLOAT16, OW_INTS(1), OW_FLOATS(17));
    OK(ow_probe_step_(x, grad, NULL, &same)); /* 289 is no bfloat16 */
    cr_expect(same == x && has(x, OW_FLOATS(1)));
    OK(ow_probe_step_(x, x, &(double){0.5}, NULL));
    cr_expect(has(x, OW_FLOATS(1.5)));
}

Test(composite, names_itself_and_the_call_that_has_other_names) {
    HELD ow_tensor *x = counting(OW_INTS(3)), *y = floats(OW_FLOAT32, OW_INTS(1), OW_FLOATS(1));
    FAILS(ow_probe_renamed(x, 4, NULL, NULL), OW_ERROR_INDEX, "probe_renamed: max.dim: dim 4 is");
    FAILS(ow_probe_renamed(NULL, 0, NULL, NULL), OW_ERROR_ARGUMENT, "probe_renamed: input must");
    FAILS(ow_probe_renamed(y, 0, NULL, NULL), OW_ERROR_UNSUPPORTED,
          "probe_renamed: float32 is not");
    FAILS(ow_probe_center(y, 4, NULL, NULL, NULL), OW_ERROR_INDEX, "probe_center: dim");
}

Test(composite, checks_every_output_before_it_writes_one) {
    HELD ow_tensor *x = floats(OW_FLOAT32, OW_INTS(2), OW_FLOATS(1, 3));
    HELD ow_tensor *scores = floats(OW_FLOAT32, OW_INTS(2), OW_FLOATS(7, 7));
    HELD ow_tensor *center = floats(OW_FLOAT32, OW_INTS(1), OW_FLOATS(7));
    HELD ow_tensor *wrong = floats(OW_FLOAT64, OW_INTS(1), OW_FLOATS(7));
    FAILS(ow_probe_center_out(x, 0, NULL, scores, wrong), OW_ERROR_TYPE,
          "output center is float64");
    FAILS(ow_probe_center_out(x, 0, NULL, x, center), OW_ERROR_OVERLAP, "scores overlaps self");
    cr_expect(has(scores, OW_FLOATS(7, 7)) && has(center, OW_FLOATS(7)));
    OK(ow_probe_center_out(x, 0, NULL, NULL, center));
    cr_expect(has(center, OW_FLOATS(2)));
}

Test(composite, survives_each_shortage_and_allocates_nothing_once_warm) {
    static ledger book;
    HELD ow_tensor *x = floats(OW_BFLOAT16, OW_INTS(2), OW_FLOATS(1, 3));
    HELD ow_tensor *out = floats(OW_BFLOAT16, OW_INTS(2), OW_FLOATS(7, 7));
    allocate_through(&book);
    for (ow_status status = OW_ERROR_OUT_OF_MEMORY; status != OW_OK;) {
        static int64_t failing;
        cr_assert(status == OW_ERROR_OUT_OF_MEMORY && has(out, OW_FLOATS(7, 7)));
        ow_trim_scratch();
        cr_assert(is_balanced(&book));
        book.failing_request = book.requests + ++failing;
        status = ow_probe_nested_out(x, false, out);
        book.failing_request = 0;
    }
    const int64_t requests = book.requests;
    OK(ow_probe_nested_out(x, false, out));
    cr_expect(book.requests == requests && has(out, OW_FLOATS(-1, 1)));
}

Test(composite, leaves_only_its_results_to_a_scope) {
    static ledger book;
    allocate_through(&book);
    ow_scope *scope;
    OK(ow_scope_begin(&scope));
    ow_tensor *x = floats(OW_FLOAT16, OW_INTS(2), OW_FLOATS(1, 3)), *y, *z;
    OK(ow_probe_nested(x, true, &y));
    OK(ow_probe_step_(y, x, NULL, &z));
    ow_tensor_release(z);
    cr_expect(has(y, OW_FLOATS(0.5, 8.25)));
    OK(ow_scope_end(scope));
    ow_trim_scratch();
    cr_expect(is_balanced(&book));
}

Test(composite, is_inferred_through_its_steps) {
    HELD ow_tensor *x = NULL, *integers = counting(OW_INTS(2));
    OK(ow_tensor_placeholder(OW_BFLOAT16, OW_INTS(1 << 20, 1 << 20), NULL, ow_cpu(), &x));
    ow_value results[2];
    OK(ow_operator_infer(&owk_operator_probe_center, VALUES(ow_value_tensor(x), ow_value_int(1)),
                         NO_KEYWORDS, results, 2));
    cr_expect(ow_tensor_dtype(results[1].as.tensor) == OW_BFLOAT16);
    cr_expect(same_ints(ow_tensor_shape(results[1].as.tensor), OW_INTS(1 << 20, 1)));
    ow_value_release(&results[0]);
    ow_value_release(&results[1]);
    FAILS(ow_operator_infer(&owk_operator_probe_above, VALUES(ow_value_tensor(integers)),
                            NO_KEYWORDS, results, 1),
          OW_ERROR_DATA_DEPENDENT, "probe_above: it depends on what _local_scalar_dense finds");
}
