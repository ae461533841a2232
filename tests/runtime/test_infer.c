/* ow_infer and placeholders. The generated tests hold every operator's answer to its reference. */
#include "tests/runtime/support.h"

static ow_tensor *placeholder(ow_dtype dtype, ow_ints shape) {
    ow_tensor *tensor;
    OK(ow_tensor_placeholder(dtype, shape, NULL, ow_cpu(), &tensor));
    return tensor;
}

Test(infer, goes_from_call_to_call_with_no_elements) {
    static ledger book;
    allocate_through(&book);
    HELD ow_tensor *x = placeholder(OW_INT8, OW_INTS(1 << 20, 1 << 20));
    ow_value halved, summed;
    OK(ow_infer("div.Tensor", VALUES(ow_value_tensor(x), ow_value_int(2)), NO_KEYWORDS, &halved,
                1));
    OK(ow_infer("sum.dim_IntList", VALUES(halved, ow_value_int(0)), NO_KEYWORDS, &summed, 1));
    cr_expect(ow_tensor_dtype(summed.as.tensor) == OW_FLOAT32 && book.allocated_bytes < 4096);
    cr_expect(same_ints(ow_tensor_shape(summed.as.tensor), OW_INTS(1 << 20)));
    ow_value_release(&halved);
    ow_value_release(&summed);
    FAILS(ow_infer("sum.dim_IntList", VALUES(ow_value_tensor(x), ow_value_int(2)), NO_KEYWORDS,
                   NULL, 0),
          OW_ERROR_INDEX, "sum.dim_IntList: dim");
}

Test(infer, changes_no_argument) {
    HELD ow_tensor *x = counting(OW_INTS(2));
    ow_value result;
    OK(ow_infer("zero_", VALUES(ow_value_tensor(x)), NO_KEYWORDS, NULL, 0));
    OK(ow_infer("_foreach_neg_", VALUES(ow_value_tensors(OW_TENSORS(x))), NO_KEYWORDS, NULL, 0));
    OK(ow_infer("resize_", VALUES(ow_value_tensor(x), ow_value_ints(OW_INTS(9))), NO_KEYWORDS,
                &result, 1));
    cr_expect(ow_tensor_numel(result.as.tensor) == 9 && holds(x, OW_INTS(0, 1)));
    cr_expect(ow_tensor_is_placeholder(result.as.tensor) && !ow_tensor_is_placeholder(x));
    ow_value_release(&result);
}

Test(infer, says_when_the_data_decides) {
    HELD ow_tensor *x = placeholder(OW_INT64, OW_INTS(1)), *mask = placeholder(OW_BOOL, OW_INTS(1));
    const ow_value self = ow_value_tensor(x);
    FAILS(ow_infer("nonzero", &self, 1, NO_KEYWORDS, NULL, 0), OW_ERROR_DATA_DEPENDENT,
          "nonzero: the size of a result depends on the data");
    FAILS(ow_infer("_local_scalar_dense", &self, 1, NO_KEYWORDS, NULL, 0), OW_ERROR_DATA_DEPENDENT,
          "");
    FAILS(ow_infer("index.Tensor", VALUES(self, ow_value_tensors(OW_TENSORS(mask))), NO_KEYWORDS,
                   NULL, 0),
          OW_ERROR_DATA_DEPENDENT, "index.Tensor");
    OK(ow_infer("index.Tensor", VALUES(self, ow_value_tensors(OW_TENSORS(x))), NO_KEYWORDS, NULL,
                0));
}

Test(infer, a_placeholder_is_refused_wherever_elements_are_needed) {
    HELD ow_tensor *x = placeholder(OW_INT64, OW_INTS(2)), *real = counting(OW_INTS(2));
    struct DLManagedTensorVersioned *exported;
    const char *words = "is a placeholder";
    cr_expect(!ow_tensor_data(x));
    OK(ow_neg(real, NULL)); /* later calls take the short way */
    FAILS(ow_neg(x, NULL), OW_ERROR_ARGUMENT, "neg: self is a placeholder");
    FAILS(ow_neg_out(real, x), OW_ERROR_ARGUMENT, words);
    FAILS(ow_detach(x, NULL), OW_ERROR_ARGUMENT, words);
    FAILS(ow_foreach_neg(OW_TENSORS(real, x), NULL), OW_ERROR_ARGUMENT, words);
    FAILS(ow_tensor_get(x, OW_INTS(0), NULL), OW_ERROR_ARGUMENT, words);
    FAILS(ow_tensor_set(x, OW_INTS(0), ow_int(1)), OW_ERROR_ARGUMENT, words);
    FAILS(ow_tensor_to_device(x, ow_cpu(), NULL), OW_ERROR_ARGUMENT, words);
    FAILS(ow_tensor_to_dlpack(x, &exported), OW_ERROR_ARGUMENT, words);
}
