/* Each type of result, and which argument picks the cell. */
#include "tests/runtime/support.h"

Test(results, values) {
    uint64_t data[] = {UINT64_MAX, 0, 0};
    HELD ow_tensor *x = strided(data, OW_UINT64, OW_INTS(3), OW_INTS(1));
    ow_scalar first;
    bool is_contiguous;
    int64_t count;
    double half_count;
    ow_dtype dtype;
    ow_device device = ow_cuda(1);
    OK(ow_facts(x, &first, &is_contiguous, &count, &half_count, &dtype, &device));
    cr_expect(first.kind == OW_SCALAR_UINT && first.as.unsigned_integer == UINT64_MAX);
    cr_expect(is_contiguous && count == 3 && half_count == 1.5 && dtype == OW_UINT64);
    cr_expect(device.type == OW_DEVICE_CPU && device.index == 0);
    OK(ow_facts(x, NULL, NULL, NULL, NULL, NULL, NULL));

    ow_value named[6];
    OK(ow_call("facts", VALUES(ow_value_tensor(x)), NO_KEYWORDS, named, COUNT(named)));
    cr_expect(named[0].type == OW_TYPE_SCALAR && named[0].as.scalar.kind == OW_SCALAR_UINT);
    cr_expect(named[1].type == OW_TYPE_BOOL && named[1].as.boolean);
    cr_expect(named[2].type == OW_TYPE_INT && named[2].as.integer == 3);
    cr_expect(named[3].type == OW_TYPE_FLOAT && named[3].as.real == 1.5);
    cr_expect(named[4].type == OW_TYPE_DTYPE && named[4].as.dtype == OW_UINT64);
    cr_expect(named[5].type == OW_TYPE_DEVICE && named[5].as.device.type == OW_DEVICE_CPU);

    HELD ow_tensor *matrix = counting(OW_INTS(2, 2));
    FAILS(ow_facts(matrix, &first, &is_contiguous, &count, NULL, &dtype, NULL), OW_ERROR_INDEX,
          "facts: ");
    cr_expect(first.kind == OW_SCALAR_NONE && !is_contiguous && !count && !dtype);
}

Test(results, a_list_of_tensors) {
    HELD ow_tensor *x = counting(OW_INTS(2, 3)), *nothing = counting(OW_INTS(0, 3));
    ow_tensor_list *rows;
    OK(ow_each_row(x, &rows));
    cr_expect(ow_tensor_list_size(rows) == 2 && !ow_tensor_list_get(rows, 2));
    HELD ow_tensor *second = ow_tensor_retain(ow_tensor_list_get(rows, 1));
    ow_tensor_list_release(rows);
    cr_expect(holds(second, OW_INTS(3, 4, 5)) && ow_tensor_storage_offset(second) == 3);

    OK(ow_each_row(nothing, &rows));
    cr_expect(rows && ow_tensor_list_size(rows) == 0);
    ow_tensor_list_release(rows);
    FAILS(ow_each_row(second, &rows), OW_ERROR_SHAPE, "rows: self is no matrix");
    cr_expect(!rows);
}

Test(results, a_list_may_be_passed_on_by_name) {
    HELD ow_tensor *x = counting(OW_INTS(2, 2));
    ow_value rows, nothing = ow_value_int(1);
    OK(ow_call("rows", VALUES(ow_value_tensor(x)), NO_KEYWORDS, &rows, 1));
    cr_expect(rows.type == OW_TYPE_TENSOR_LIST);
    OK(ow_call("_stamp_", VALUES(rows, ow_value_int(9)), NO_KEYWORDS, &nothing, 1));
    cr_expect(holds(x, OW_INTS(9, 1, 9, 3)) && nothing.type == OW_TYPE_NONE);
    ow_value_release(&rows);
}

Test(results, a_list_that_is_discarded_or_half_made_leaks_nothing) {
    static ledger book;
    HELD ow_tensor *x = counting(OW_INTS(3, 2));
    allocate_through(&book);
    for (book.failing_request = 1; book.failing_request <= 5; book.failing_request++) {
        book.requests = 0;
        cr_expect(ow_each_row(x, NULL) ==
                  (book.failing_request < 5 ? OW_ERROR_OUT_OF_MEMORY : OW_OK));
        cr_expect(is_balanced(&book));
    }
}

Test(results, a_size_that_depends_on_the_data) {
    HELD ow_tensor *x = counting(OW_INTS(5)), *evens, *three = counting(OW_INTS(3));
    HELD ow_tensor *two = counting(OW_INTS(2));
    ow_value named;
    OK(ow_evens(x, &evens));
    OK(ow_evens_out(x, three));
    OK(ow_call("evens", VALUES(ow_value_tensor(two)), NO_KEYWORDS, &named, 1));
    cr_expect(holds(evens, OW_INTS(0, 2, 4)) && holds(three, OW_INTS(0, 2, 4)));
    cr_expect(holds(named.as.tensor, OW_INTS(0)));
    ow_value_release(&named);
    FAILS(ow_evens_out(x, two), OW_ERROR_SHAPE, "output has shape [2], but must have [3]");
    cr_expect(holds(two, OW_INTS(0, 1)));
}

Test(dispatch, goes_by_the_first_tensor_or_the_argument_that_is_named) {
    int8_t byte = 0;
    HELD ow_tensor *wide = counting(OW_INTS()),
                   *narrow = strided(&byte, OW_INT8, OW_INTS(), OW_INTS());
    ow_dtype cell;
    OK(ow_cell(wide, narrow, OW_BOOL, &cell));
    cr_expect(cell == OW_INT64);
    OK(ow_cell_other(wide, narrow, OW_BOOL, &cell));
    cr_expect(cell == OW_INT8);
    OK(ow_cell_dtype(wide, narrow, OW_BOOL, &cell));
    cr_expect(cell == OW_BOOL);
    OK(ow_cell_dtype(wide, narrow, OW_DTYPE_NONE, &cell));
    cr_expect(cell == OW_INT64);
    FAILS(ow_cell_other(narrow, wide, OW_DTYPE_NONE, &cell), OW_ERROR_UNSUPPORTED,
          "cell.other: int64 is not supported on cpu (supported: int8). To add it, put "
          "`cpu_int64: true` under cell.other in ops.yaml and rebuild.");
}

Test(dispatch, a_factory_goes_by_the_dtype_that_is_asked_for) {
    HELD ow_tensor *asked, *plain;
    OK(ow_blank(OW_INTS(2, 3), OW_UINT16, &asked));
    OK(ow_blank(OW_INTS(), OW_DTYPE_NONE, &plain));
    cr_expect(ow_tensor_dtype(asked) == OW_UINT16 && ow_tensor_numel(asked) == 6);
    cr_expect(ow_tensor_dtype(plain) == OW_FLOAT32);
}
