/* Calls by name, and introspection, on the built-in operators. */
#include "tests/runtime/support.h"

Test(call, binds_positions_keywords_and_defaults) {
    HELD ow_tensor *x = counting(OW_INTS(2, 3));
    ow_value results[3];
    OK(ow_call("kthvalue", VALUES(ow_value_tensor(x)),
               KEYWORDS({"keepdim", ow_value_bool(true)}, {"k", ow_value_int(3)}), results, 3));
    cr_expect(results[0].type == OW_TYPE_TENSOR && results[2].type == OW_TYPE_NONE);
    cr_expect(same_ints(ow_tensor_shape(results[0].as.tensor), OW_INTS(2, 1)));
    cr_expect(holds(results[0].as.tensor, OW_INTS(2, 5)));
    cr_expect(holds(results[1].as.tensor, OW_INTS(2, 2)));
    for (size_t i = 0; i < COUNT(results); i++) {
        ow_value_release(&results[i]);
        cr_expect(results[i].type == OW_TYPE_NONE);
    }
}

Test(call, discards_results_that_do_not_fit) {
    static ledger book;
    HELD ow_tensor *x = counting(OW_INTS(3));
    allocate_through(&book);
    ow_value values[] = {ow_value_tensor(x), ow_value_int(0)};
    OK(ow_call("median.dim", values, 2, NO_KEYWORDS, values, 1)); /* over its own argument */
    cr_expect(holds(values[0].as.tensor, OW_INTS(1)) && values[1].type == OW_TYPE_INT);
    ow_value_release(&values[0]);
    ow_trim_scratch();
    cr_expect(is_balanced(&book));
}

Test(call, writes_into_out) {
    HELD ow_tensor *x = counting(OW_INTS(2, 3));
    HELD ow_tensor *values = counting(OW_INTS(2)), *indices = counting(OW_INTS(2));
    const ow_value arguments[] = {ow_value_tensor(x), ow_value_int(1)};
    ow_value result;
    OK(ow_call("median.dim", arguments, 2,
               KEYWORDS({"out", ow_value_tensors(OW_TENSORS(values, indices))}), &result, 1));
    cr_expect(result.as.tensor == values);
    cr_expect(holds(values, OW_INTS(1, 4)) && holds(indices, OW_INTS(1, 1)));
    ow_value_release(&result);
    OK(ow_call("median.dim", arguments, 2, KEYWORDS({"out", ow_value_none()}), NULL, 0));
    FAILS(ow_call("median.dim", arguments, 2, KEYWORDS({"out", ow_value_tensor(values)}), NULL, 0),
          OW_ERROR_TYPE, "out must hold 2 tensors, not 1");
    FAILS(ow_call("view", arguments, 1, KEYWORDS({"out", ow_value_tensor(values)}), NULL, 0),
          OW_ERROR_TYPE, "no argument named 'out'");
}

Test(call, refuses_what_does_not_fit_the_schema) {
    HELD ow_tensor *x = counting(OW_INTS(3));
    const ow_value self = ow_value_tensor(x), zero = ow_value_int(0);
    ow_value results[] = {self, self};
    FAILS(ow_call("median.dim", VALUES(self), NO_KEYWORDS, results, 2), OW_ERROR_TYPE,
          "median.dim: dim is missing; the schema is median.dim(Tensor self, ");
    cr_expect(results[0].type == OW_TYPE_NONE && results[1].type == OW_TYPE_NONE);
    FAILS(ow_call("masked_median", VALUES(self, zero, ow_value_bool(true)), NO_KEYWORDS, NULL, 0),
          OW_ERROR_TYPE, "at most 2 positional arguments, not 3");
    FAILS(ow_call("median.dim", VALUES(self, zero), KEYWORDS({"dim", zero}), NULL, 0),
          OW_ERROR_TYPE, "dim is given twice");
    FAILS(ow_call("median.dim", VALUES(self), KEYWORDS({"axis", zero}), NULL, 0), OW_ERROR_TYPE,
          "no argument named 'axis'");
    FAILS(ow_call("median.dim", VALUES(self, ow_value_float(0.5)), NO_KEYWORDS, NULL, 0),
          OW_ERROR_TYPE, "dim must be int, not float 0.5");
    FAILS(ow_call("median", VALUES(ow_value_none()), NO_KEYWORDS, NULL, 0), OW_ERROR_TYPE,
          "self must be Tensor, not None");
    FAILS(ow_call("median", VALUES({.type = OW_TYPE_MAX_ENUM}), NO_KEYWORDS, NULL, 0),
          OW_ERROR_TYPE, "self must be Tensor, not unknown");
}

Test(call, refuses_null_and_unknown_names) {
    ow_value result = ow_value_int(1);
    FAILS(ow_call("median.axis", NULL, 0, NO_KEYWORDS, &result, 1), OW_ERROR_NOT_FOUND,
          "no operator is named 'median.axis'; there is median, median.dim");
    cr_expect(result.type == OW_TYPE_NONE);
    FAILS(ow_call(NULL, NULL, 0, NO_KEYWORDS, NULL, 0), OW_ERROR_ARGUMENT, "name is NULL");
    FAILS(ow_operator_call(NULL, NULL, 0, NO_KEYWORDS, NULL, 0), OW_ERROR_ARGUMENT, "is NULL");
    FAILS(ow_call("median", NULL, 1, NO_KEYWORDS, NULL, 0), OW_ERROR_ARGUMENT, "but NULL");
    FAILS(ow_call("median", NULL, 0, KEYWORDS({NULL, result}), NULL, 0), OW_ERROR_ARGUMENT,
          "a keyword's name is NULL");
    FAILS(ow_call("median", VALUES(ow_value_tensor(NULL)), NO_KEYWORDS, NULL, 0), OW_ERROR_ARGUMENT,
          "self must not be NULL");
}

Test(call, pads_with_true_typed_and_by_name) {
    bool data[] = {false};
    HELD ow_tensor *mask = strided(data, OW_BOOL, OW_INTS(1), OW_INTS(1)), *typed;
    ow_value named;
    OK(ow_pad(mask, OW_INTS(1, 2), "constant", ow_bool(true), &typed));
    OK(ow_call("pad", VALUES(ow_value_tensor(mask), ow_value_ints(OW_INTS(1, 2))),
               KEYWORDS({"value", ow_value_bool(true)}), &named, 1));
    cr_expect(memcmp(ow_tensor_data(typed), "\1\0\1\1", 4) == 0);
    cr_expect(memcmp(ow_tensor_data(named.as.tensor), "\1\0\1\1", 4) == 0);
    ow_value_release(&named);
}

Test(introspection, every_operator_is_found_by_its_name) {
    cr_assert(ow_operator_count() > 0 && !ow_operator_at(ow_operator_count()));
    for (size_t i = 0; i < ow_operator_count(); i++) {
        const ow_operator *op = ow_operator_at(i), *found;
        const char *name = ow_operator_name(op);
        OK(ow_operator_find(name, &found));
        cr_expect(found == op && strncmp(ow_operator_schema(op), name, strlen(name)) == 0);
        cr_expect(ow_operator_doc(op)[0], "%s has no doc", name);
    }
}

Test(introspection, describes_parameters_results_and_cells) {
    const ow_operator *op;
    OK(ow_operator_find("median.dim", &op));
    cr_assert(ow_operator_parameter_count(op) == 3 && ow_operator_result_count(op) == 2);
    const ow_parameter *dim = ow_operator_parameter(op, 1), *keepdim = ow_operator_parameter(op, 2);
    cr_expect(strcmp(dim->name, "dim") == 0 && dim->type == OW_TYPE_INT && !dim->default_value);
    cr_expect(keepdim->default_value->type == OW_TYPE_BOOL && !keepdim->default_value->as.boolean);
    cr_expect_str_eq(ow_operator_result(op, 1)->name, "indices");
    cr_expect(!ow_operator_parameter(op, 3) && !ow_operator_result(op, 2));
    cr_expect(ow_operator_has_out(op) && ow_operator_supports(op, OW_BFLOAT16, OW_DEVICE_CPU));
    cr_expect(!ow_operator_supports(op, OW_COMPLEX64, OW_DEVICE_CPU));
    cr_expect(!ow_operator_supports(op, OW_DTYPE_MAX_ENUM, OW_DEVICE_CPU));
    cr_expect(!ow_operator_supports(op, OW_INT8, OW_DEVICE_TYPE_MAX_ENUM));
}

Test(introspection, null_gives_zero) {
    cr_expect(!ow_operator_name(NULL) && !ow_operator_schema(NULL) && !ow_operator_doc(NULL));
    cr_expect(!ow_operator_parameter_count(NULL) && !ow_operator_parameter(NULL, 0));
    cr_expect(!ow_operator_result_count(NULL) && !ow_operator_result(NULL, 0));
    cr_expect(!ow_operator_has_out(NULL) && !ow_operator_supports(NULL, OW_INT8, OW_DEVICE_CPU));
}
