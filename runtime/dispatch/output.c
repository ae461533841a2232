#include "runtime/dispatch/output.h"

#include "runtime/dispatch/writing.h"
#include "runtime/platform/error.h"
#include "runtime/tensor/overlap.h"
#include "runtime/tensor/scope.h"

static owk_text output_name(const owk_call *call, int index) {
    const char *name = call->op->results[index].name;
    owk_text text = {"output"};
    if (name[0])
        owk_append(&text, " %s", name);
    else if (call->op->result_count > 1)
        owk_append(&text, " %d", index);
    return text;
}

ow_status owk_check_output(const owk_call *call, int index, const ow_tensor *output) {
    const ow_status status = owk_check_writing(call, output);
    if (status != OW_OK)
        return owk_fail(status, "%s %s", output_name(call, index).text, ow_last_error());
    return OW_OK;
}

static ow_status accept_for_writing(owk_call *call, int index, ow_tensor *output) {
    OWK_TRY(owk_check_output(call, index, output));
    OWK_TRY(owk_scope_reserve(call->op->result_count)); /* nothing may fail after the writing */
    for (int other = 0; other < (int)call->op->result_count; other++)
        if (call->results[other].type == OW_TYPE_TENSOR && owk_result(call, other) &&
            owk_overlap(owk_result(call, other), output))
            return owk_fail(OW_ERROR_OVERLAP, "%s overlaps %s", output_name(call, index).text,
                            output_name(call, other).text);
    owk_output_argument(call, index, output);
    return OW_OK;
}

/* A tensor in scratch. Each of its counts has a reference that nobody drops. */
typedef struct lent_tensor {
    ow_tensor tensor;
    owk_storage storage;
} lent_tensor;

static lent_tensor *lend(owk_call *lender, ow_dtype dtype, const owk_geometry *geometry) {
    lent_tensor *lent = owk_scratch_on(lender, ow_cpu(), sizeof *lent);
    if (lent) {
        lent->tensor = (ow_tensor){.references = 2, .storage = &lent->storage, .dtype = dtype};
        owk_geometry_copy(&lent->tensor.geometry, geometry);
    }
    return lent;
}

ow_status owk_fill_blank(const owk_call *call, const owk_blank *blank, ow_dtype dtype,
                         const owk_geometry *geometry, ow_device device, ow_tensor **tensor) {
    if (call->mode == OWK_INFERS)
        return owk_tensor_placeholder(dtype, geometry, device, tensor);
    if (!blank || !blank->lender)
        return owk_tensor_allocate(dtype, geometry, device, tensor);
    owk_span span;
    OWK_TRY(owk_span_of(geometry, owk_size_of(dtype), &span));
    const int64_t size = span.high - span.low;
    lent_tensor *lent = lend(blank->lender, dtype, geometry);
    char *data = lent ? owk_scratch_on(blank->lender, device, size) : NULL;
    if (!data)
        return OW_ERROR_OUT_OF_MEMORY;
    lent->storage = (owk_storage){.references = 2, .data = data, .size = size, .device = device};
    lent->tensor.offset = -span.low;
    *tensor = &lent->tensor;
    return OW_OK;
}

ow_status owk_output_as(owk_call *call, int index, ow_dtype dtype, const owk_geometry *geometry,
                        ow_device device) {
    ow_tensor *given = call->given ? call->given[index] : NULL;
    ow_tensor **result = &call->results[index].as.tensor;
    if (!given && call->mode == OWK_RUNS)
        return owk_tensor_allocate(dtype, geometry, device, result);
    if (!given || owk_is_blank(given))
        return owk_fill_blank(call, (const owk_blank *)given, dtype, geometry, device, result);
    if (given->dtype != dtype)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be %s", output_name(call, index).text,
                        ow_dtype_name(given->dtype), ow_dtype_name(dtype));
    if (!owk_ints_equal(owk_shape(given), owk_shape_of(geometry)))
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but must have %s",
                        output_name(call, index).text, owk_shape_text(given).text,
                        owk_ints_text(owk_shape_of(geometry)).text);
    if (!owk_same_device(owk_device(given), device))
        return owk_fail(OW_ERROR_DEVICE, "%s is on %s, but must be on %s",
                        output_name(call, index).text, owk_device_text(owk_device(given)).text,
                        owk_device_text(device).text);
    return accept_for_writing(call, index, given);
}

ow_status owk_output(owk_call *call, int index, ow_dtype dtype, ow_ints shape) {
    owk_geometry geometry;
    OWK_TRY(owk_contiguous(shape, &geometry));
    return owk_output_as(call, index, dtype, &geometry, call->device);
}

ow_status owk_output_like(owk_call *call, int index, ow_dtype dtype, const ow_tensor *model,
                          ow_memory_format format, ow_device device) {
    owk_geometry geometry;
    OWK_TRY(owk_dense(owk_shape(model), format, &model->geometry, &geometry));
    return owk_output_as(call, index, dtype, &geometry, device);
}

ow_status owk_output_view(owk_call *call, int index, const ow_tensor *base, ow_dtype dtype,
                          const owk_geometry *geometry, int64_t offset) {
    const ow_tensor *given = call->given ? call->given[index] : NULL;
    owk_call *lender = owk_is_blank(given) ? ((const owk_blank *)given)->lender : NULL;
    if (!lender)
        return owk_tensor_view(base->storage, dtype, geometry, base->offset + offset,
                               &call->results[index].as.tensor);
    lent_tensor *lent = lend(lender, dtype, geometry);
    if (!lent)
        return OW_ERROR_OUT_OF_MEMORY;
    lent->tensor.storage = base->storage;
    lent->tensor.offset = base->offset + offset;
    call->results[index].as.tensor = &lent->tensor;
    return OW_OK;
}

ow_status owk_output_in_place(owk_call *call, int index, ow_tensor *argument) {
    return accept_for_writing(call, index, argument);
}

void owk_output_argument(owk_call *call, int index, const ow_tensor *argument) {
    call->results[index].as.tensor = owk_tensor_hold(argument);
}

ow_status owk_output_list(owk_call *call, int index, size_t size, ow_tensor ***items) {
    OWK_TRY(owk_tensor_list_create(size, &call->results[index].as.tensor_list));
    *items = call->results[index].as.tensor_list->items;
    return OW_OK;
}
