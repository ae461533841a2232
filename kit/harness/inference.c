#include "kit/harness/inference.h"

#include "kit/harness/compare.h"
#include "kit/harness/report.h"

typedef struct placeholders {
    ow_tensor **all;
    int64_t count;
} placeholders;

static ow_tensor *placeholder_for(placeholders *made, const array *source) {
    if (!source)
        return NULL;
    const ow_ints strides = strides_of(source);
    must(ow_tensor_placeholder(source->dtype, shape_of(source), &strides, device_of(source),
                               &made->all[made->count]));
    return made->all[made->count++];
}

static ow_value argument_of(const trial *t, size_t i, placeholders *made) {
    const arrays sources = t->tensors[i];
    if (t->values[i].type == OW_TYPE_TENSOR)
        return ow_value_tensor(placeholder_for(made, sources.data[0]));
    if (t->values[i].type != OW_TYPE_TENSORS)
        return t->values[i];
    const ow_tensor **items =
        (const ow_tensor **)allocate((int64_t)sources.size, sizeof(const ow_tensor *));
    for (size_t j = 0; j < sources.size; j++)
        items[j] = placeholder_for(made, sources.data[j]);
    return ow_value_tensors((ow_tensors){items, sources.size});
}

static bool describes(const ow_tensor *actual, const result *expected) {
    if (!expected->tensor)
        return !actual || fail("ow_infer gave a result that is left out");
    return (ow_tensor_is_placeholder(actual) || fail("ow_infer gave no placeholder")) &&
           compare_description("what ow_infer gave", actual, expected, true);
}

static bool describes_result(ow_value actual, const result *expected) {
    if (actual.type == OW_TYPE_TENSOR)
        return describes(actual.as.tensor, expected);
    if (actual.type != OW_TYPE_TENSOR_LIST)
        return !expected->tensor || fail("ow_infer gave no tensor");
    bool is_right = ow_tensor_list_size(actual.as.tensor_list) == expected->item_count ||
                    fail("ow_infer gave a list of another length");
    for (size_t i = 0; is_right && i < expected->item_count; i++)
        is_right = describes(ow_tensor_list_get(actual.as.tensor_list, i), &expected->items[i]);
    return is_right;
}

bool check_inference(const trial *t) {
    int64_t most = 0;
    for (size_t i = 0; i < t->argument_count; i++)
        most += (int64_t)t->tensors[i].size;
    placeholders made = {(ow_tensor **)allocate(most, sizeof(ow_tensor *)), 0};
    ow_keyword keywords[MAX_ARGUMENTS];
    ow_value results[MAX_RESULTS];
    for (size_t i = 0; i < t->argument_count; i++)
        keywords[i] = (ow_keyword){ow_operator_parameter(t->op, i)->name, argument_of(t, i, &made)};
    const ow_status status =
        ow_operator_infer(t->op, NULL, 0, keywords, t->argument_count, results, MAX_RESULTS);
    bool is_right = status == OW_OK || status == OW_ERROR_DATA_DEPENDENT ||
                    fail("ow_infer failed: %s", ow_last_error());
    for (size_t i = 0; i < t->result_count; i++) {
        is_right = is_right && (status != OW_OK || describes_result(results[i], &t->expected[i]));
        ow_value_release(&results[i]);
    }
    for (int64_t i = 0; i < made.count; i++)
        ow_tensor_release(made.all[i]);
    return is_right;
}
