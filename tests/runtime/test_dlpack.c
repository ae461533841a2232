#include "runtime/tensor/dlpack.h"
#include "tests/runtime/support.h"

static int64_t data[] = {0, 1, 2, 3, 4, 5, 6}, shape[] = {2, 3};
static int deletions;

static void delete_versioned(struct DLManagedTensorVersioned *self) {
    count_release(self->manager_ctx);
}

static void delete_legacy(struct DLManagedTensor *self) { count_release(self->manager_ctx); }

/* Elements 1 to 6, with NULL for contiguous strides, as older producers give. */
static struct DLManagedTensorVersioned produced(void) {
    return (struct DLManagedTensorVersioned){
        .version = {1, 99},
        .manager_ctx = &deletions,
        .deleter = delete_versioned,
        .dl_tensor = {data, {OWK_DLPACK_CPU, 0}, 2, {0, 64, 1}, shape, NULL, sizeof *data},
    };
}

Test(dlpack, an_import_is_deleted_with_its_last_view) {
    struct DLManagedTensorVersioned managed = produced();
    ow_tensor *x, *view;
    OK(ow_tensor_from_dlpack(&managed, &x));
    cr_expect(ow_tensor_data(x) == data + 1 && holds(x, OW_INTS(1, 2, 3, 4, 5, 6)));
    cr_expect(!ow_tensor_is_read_only(x));
    OK(ow_view(x, OW_INTS(6), &view));
    ow_tensor_release(x);
    cr_expect(deletions == 0);
    ow_tensor_release(view);
    cr_expect(deletions == 1);
}

Test(dlpack, the_legacy_struct_goes_both_ways) {
    struct DLManagedTensor managed = {produced().dl_tensor, &deletions, delete_legacy}, *exported;
    managed.dl_tensor.strides = (int64_t[]){-1, 2};
    ow_tensor *x;
    OK(ow_tensor_from_dlpack_legacy(&managed, &x));
    cr_expect(holds(x, OW_INTS(1, 3, 5, 0, 2, 4)));
    OK(ow_tensor_to_dlpack_legacy(x, &exported));
    ow_tensor_release(x);
    const owk_dl_tensor *found = &exported->dl_tensor;
    cr_expect((char *)found->data + found->byte_offset == (char *)(data + 1));
    cr_expect(same_ints((ow_ints){found->shape, (size_t)found->ndim}, OW_INTS(2, 3)));
    cr_expect(same_ints((ow_ints){found->strides, (size_t)found->ndim}, OW_INTS(-1, 2)));
    cr_expect(deletions == 0);
    exported->deleter(exported);
    cr_expect(deletions == 1);
}

Test(dlpack, read_only_is_kept_and_the_deleter_may_be_null) {
    struct DLManagedTensorVersioned managed = produced(), *exported;
    struct DLManagedTensor *legacy;
    managed.flags = OWK_DLPACK_READ_ONLY;
    managed.deleter = NULL;
    HELD ow_tensor *x;
    OK(ow_tensor_from_dlpack(&managed, &x));
    cr_expect(ow_tensor_is_read_only(x));
    OK(ow_tensor_to_dlpack(x, &exported));
    cr_expect(exported->version.major == 1 && exported->flags == OWK_DLPACK_READ_ONLY);
    exported->deleter(exported);
    FAILS(ow_tensor_to_dlpack_legacy(x, &legacy), OW_ERROR_READ_ONLY, "read-only");
    cr_expect(!legacy);
}

Test(dlpack, every_dtype_has_its_code_and_comes_back) {
    static const uint8_t codes[] = {6, 1, 1, 1, 1, 0, 0,  0,  0,  10, 12,
                                    2, 4, 2, 2, 5, 5, 11, 13, 14, 5};
    for (size_t i = 0; i < COUNT(codes); i++) {
        const ow_dtype dtype = ow_dtype_at(i);
        HELD ow_tensor *x, *back;
        struct DLManagedTensorVersioned *exported;
        OK(ow_tensor_empty(dtype, OW_INTS(2), ow_cpu(), &x));
        OK(ow_tensor_to_dlpack(x, &exported));
        const owk_dl_tensor *found = &exported->dl_tensor;
        cr_expect(found->dtype.code == codes[i] && found->dtype.lanes == 1);
        cr_expect(found->dtype.bits == 8 * ow_dtype_size(dtype) && found->device.device_type == 1);
        OK(ow_tensor_from_dlpack(exported, &back));
        cr_expect(ow_tensor_dtype(back) == dtype && ow_tensor_data(back) == ow_tensor_data(x));
    }
}

Test(dlpack, no_elements_export_as_null) {
    HELD ow_tensor *x = counting(OW_INTS(0, 2));
    struct DLManagedTensorVersioned *exported;
    OK(ow_tensor_to_dlpack(x, &exported));
    cr_expect_null(exported->dl_tensor.data);
    exported->deleter(exported);
}

Test(dlpack, data_may_have_any_alignment) {
    char bytes[1 + sizeof data];
    memcpy(bytes + 1, data, sizeof data);
    struct DLManagedTensorVersioned managed = produced();
    managed.dl_tensor.data = bytes;
    managed.dl_tensor.byte_offset = 1;
    HELD ow_tensor *x, *medians;
    OK(ow_tensor_from_dlpack(&managed, &x));
    OK(ow_median_dim(x, 1, false, &medians, NULL));
    cr_expect(holds(medians, OW_INTS(1, 4)));
}

static void expect_refused(struct DLManagedTensorVersioned *managed, ow_status status,
                           const char *words) {
    ow_tensor *x;
    deletions = 0;
    FAILS(ow_tensor_from_dlpack(managed, &x), status, words);
    cr_expect(!x && deletions == 1, "%s", words);
    *managed = produced();
}

Test(dlpack, a_refused_import_is_deleted_at_once) {
    struct DLManagedTensorVersioned managed = produced();
    owk_dl_tensor *tensor = &managed.dl_tensor;
    managed.version.major = 2;
    expect_refused(&managed, OW_ERROR_UNSUPPORTED, "major version is 2");
    tensor->dtype.lanes = 4;
    expect_refused(&managed, OW_ERROR_UNSUPPORTED, "4 lanes");
    tensor->dtype.bits = 4;
    expect_refused(&managed, OW_ERROR_UNSUPPORTED, "4 bits");
    tensor->device.device_type = 8;
    expect_refused(&managed, OW_ERROR_DEVICE, "device type 8");
    tensor->ndim = -1;
    expect_refused(&managed, OW_ERROR_SHAPE, "ndim is -1");
    tensor->ndim = 33;
    expect_refused(&managed, OW_ERROR_SHAPE, "33 dimensions");
    tensor->shape = NULL;
    expect_refused(&managed, OW_ERROR_ARGUMENT, "no data");
    tensor->data = NULL;
    expect_refused(&managed, OW_ERROR_ARGUMENT, "data is NULL");
    tensor->byte_offset = UINT64_MAX;
    expect_refused(&managed, OW_ERROR_OVERFLOW, "byte_offset");
}

Test(dlpack, null_is_refused) {
    HELD ow_tensor *x = counting(OW_INTS(1));
    struct DLManagedTensorVersioned *exported;
    FAILS(ow_tensor_from_dlpack(NULL, NULL), OW_ERROR_ARGUMENT, "managed is NULL");
    FAILS(ow_tensor_from_dlpack_legacy(NULL, NULL), OW_ERROR_ARGUMENT, "managed is NULL");
    FAILS(ow_tensor_to_dlpack(NULL, &exported), OW_ERROR_ARGUMENT, "tensor is NULL");
    FAILS(ow_tensor_to_dlpack(x, NULL), OW_ERROR_ARGUMENT, "managed is NULL");
}

static ow_tensor *round_trip(const ow_tensor *tensor, bool is_legacy) {
    struct DLManagedTensorVersioned *versioned;
    struct DLManagedTensor *legacy;
    ow_tensor *back;
    OK(is_legacy ? ow_tensor_to_dlpack_legacy(tensor, &legacy)
                 : ow_tensor_to_dlpack(tensor, &versioned));
    OK(is_legacy ? ow_tensor_from_dlpack_legacy(legacy, &back)
                 : ow_tensor_from_dlpack(versioned, &back));
    return back;
}

Test(dlpack, our_own_export_comes_back_as_a_view) {
    HELD ow_tensor *x = counting(OW_INTS(3)), *back = round_trip(x, false);
    cr_expect(ow_tensor_shares_storage(x, back));
    OK(ow_resize_(x, OW_INTS(1000), OW_MEMORY_FORMAT_NONE, NULL));
    cr_expect(ow_tensor_data(back) == ow_tensor_data(x) && holds(back, OW_INTS(0, 1, 2)));
}

Test(dlpack, a_part_that_comes_back_stays_within_what_was_lent) {
    HELD ow_tensor *x = counting(OW_INTS(6));
    struct DLManagedTensorVersioned *exported;
    ow_tensor *part;
    OK(ow_tensor_to_dlpack(x, &exported));
    exported->dl_tensor.shape[0] = 2;
    exported->dl_tensor.byte_offset = 3 * sizeof(int64_t);
    OK(ow_tensor_from_dlpack(exported, &part));
    cr_expect(ow_tensor_shares_storage(x, part) && holds(part, OW_INTS(3, 4)));
    FAILS(ow_resize_(part, OW_INTS(3), OW_MEMORY_FORMAT_NONE, NULL), OW_ERROR_FIXED_STORAGE,
          "borrowed");
    FAILS(ow_resize_(x, OW_INTS(99), OW_MEMORY_FORMAT_NONE, NULL), OW_ERROR_FIXED_STORAGE,
          "exported");
    ow_tensor_release(part);
    OK(ow_resize_(x, OW_INTS(99), OW_MEMORY_FORMAT_NONE, NULL));
}

Test(dlpack, a_consumers_changes_to_our_export_hold) {
    HELD ow_tensor *x = counting(OW_INTS(2)), *read_only, *elsewhere;
    struct DLManagedTensorVersioned *exported;
    OK(ow_tensor_to_dlpack(x, &exported));
    exported->flags = OWK_DLPACK_READ_ONLY;
    OK(ow_tensor_from_dlpack(exported, &read_only));
    cr_expect(ow_tensor_is_read_only(read_only) && !ow_tensor_is_read_only(x));
    OK(ow_tensor_to_dlpack(x, &exported));
    exported->dl_tensor.data = data + 4;
    OK(ow_tensor_from_dlpack(exported, &elsewhere));
    cr_expect(!ow_tensor_shares_storage(x, elsewhere) && holds(elsewhere, OW_INTS(4, 5)));
}

Test(dlpack, round_trips_keep_no_memory) {
    static ledger book;
    allocate_through(&book);
    for (int64_t size = 0; size <= 3; size++) {
        ow_tensor *x = counting(OW_INTS(3));
        OK(ow_resize_(x, OW_INTS(size), OW_MEMORY_FORMAT_NONE, NULL));
        for (int turn = 0; turn < 100; turn++) {
            ow_tensor *back = round_trip(x, turn % 2);
            ow_tensor_release(x);
            x = back;
        }
        cr_expect(book.live_blocks <= 2, "%d elements", (int)size);
        ow_tensor_release(x);
    }
    cr_expect(is_balanced(&book));
}

static void release_link(void *earlier) {
    deletions++;
    ow_tensor_release(earlier);
}

Test(dlpack, a_long_chain_through_another_library_is_released) {
    enum { LINKS = 300000 };
    ow_tensor *x = NULL;
    for (int link = 0; link < LINKS; link++)
        OK(ow_tensor_wrap_strided(data, OW_INT64, OW_INTS(1), NULL, ow_cpu(), false, release_link,
                                  x, &x));
    ow_tensor_release(x);
    cr_expect(deletions == LINKS);
}
