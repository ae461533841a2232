/* What comes before the kernel of an outside pointwise operator, by the built-in ones' rules. */
#include <opweave/private/mapping.h>

#include "kit/kernel/host.h"
#include "runtime/tensor/scalar.h"

static bool is_integer(ow_dtype dtype) { return owk_kind_of(dtype) < OWK_KIND_FLOAT; }

static int array_count(const owk_mapped_function *function) {
    return function->operand_count + function->has_mask;
}

/* The dtype in which the operands meet. */
static ow_dtype common_dtype(const owk_mapped_function *function, ow_dtype cell) {
    return function->result == OWK_MAPS_TO_FLOAT && is_integer(cell) ? OW_FLOAT32 : cell;
}

static ow_status check_types(const owk_mapped_function *function, const owk_mapped_input *inputs,
                             ow_dtype cell) {
    const owk_mapped_input *mask = &inputs[function->operand_count];
    if (function->has_mask && ow_tensor_dtype(mask->tensor) != OW_BOOL)
        return ow_fail(OW_ERROR_TYPE, "%s is %s, but must be bool", mask->name,
                       ow_dtype_name(ow_tensor_dtype(mask->tensor)));
    for (int i = array_count(function); i < array_count(function) + function->parameter_count; i++)
        if (inputs[i].scalar.kind == OW_SCALAR_COMPLEX && owk_kind_of(cell) != OWK_KIND_COMPLEX)
            return ow_fail(OW_ERROR_TYPE, "%s is complex, but the operands are %s", inputs[i].name,
                           ow_dtype_name(cell));
    return OW_OK;
}

/* `shape` is the end of `sizes`, and starts with no dimensions. */
static ow_status broadcast(const owk_mapped_input *input, int64_t sizes[OW_MAX_DIMS],
                           ow_ints *shape) {
    const ow_ints own = ow_tensor_shape(input->tensor);
    for (size_t back = 1; back <= own.size; back++) {
        int64_t *joint = &sizes[OW_MAX_DIMS - back];
        const int64_t size = own.data[own.size - back];
        if (back > shape->size || *joint == 1)
            *joint = size;
        else if (size != 1 && size != *joint)
            return ow_fail(OW_ERROR_SHAPE,
                           "%s has size %" PRId64 " in dimension -%zu, which does not broadcast "
                           "with %" PRId64,
                           input->name, size, back, *joint);
    }
    if (own.size > shape->size)
        *shape = (ow_ints){&sizes[OW_MAX_DIMS - own.size], own.size};
    return OW_OK;
}

/* The first tensor that moves along the most dimensions. */
static const ow_tensor *model_of_layout(const owk_mapped_input *inputs, int count) {
    const ow_tensor *model = NULL;
    for (int i = 0, most = -1; i < count; i++) {
        const ow_ints shape = ow_tensor_shape(inputs[i].tensor);
        const ow_ints strides = ow_tensor_strides(inputs[i].tensor);
        int moving = 0;
        for (size_t d = 0; d < shape.size; d++)
            moving += shape.data[d] > 1 && strides.data[d] != 0;
        if (shape.size > 0 && moving > most) {
            model = inputs[i].tensor;
            most = moving;
        }
    }
    return model;
}

static int category_of(ow_dtype dtype) {
    const owk_kind kind = owk_kind_of(dtype);
    return (int)(kind == OWK_KIND_SIGNED ? OWK_KIND_UNSIGNED : kind);
}

static ow_status output_in_place(ow_context *call, const owk_mapped_input *self, ow_dtype dtype,
                                 ow_ints shape) {
    const ow_ints own = ow_tensor_shape(self->tensor);
    if (own.size != shape.size || memcmp(own.data, shape.data, own.size * sizeof *own.data) != 0)
        return ow_fail(OW_ERROR_SHAPE, "the other operands do not broadcast to %s", self->name);
    if (category_of(dtype) > category_of(ow_tensor_dtype(self->tensor)))
        return ow_fail(OW_ERROR_TYPE, "the result is %s, which %s cannot hold: it is %s",
                       ow_dtype_name(dtype), self->name,
                       ow_dtype_name(ow_tensor_dtype(self->tensor)));
    return ow_output_in_place(call, 0, (ow_tensor *)self->tensor);
}

ow_status owk_mapping_shape(ow_context *call, const owk_mapped_function *function,
                            const owk_mapped_input *inputs) {
    OW_TRY(check_types(function, inputs, ow_context_dtype(call)));
    int64_t sizes[OW_MAX_DIMS] = {0};
    ow_ints shape = {sizes, 0};
    for (int i = 0; i < array_count(function); i++)
        OW_TRY(broadcast(&inputs[i], sizes, &shape));
    ow_dtype dtype = common_dtype(function, ow_context_dtype(call));
    if (function->result == OWK_MAPS_TO_BOOL)
        dtype = OW_BOOL;
    else if (function->result == OWK_MAPS_TO_REAL)
        dtype = owk_part_dtype(dtype);
    if (function->is_in_place)
        return output_in_place(call, inputs, dtype, shape);
    return owk_output_in_order_of(call, 0, dtype, shape,
                                  model_of_layout(inputs, array_count(function)));
}

/* A float is taken in the compute type. An integer must fit the dtype of the call. */
static ow_status set_constant(owk_mapping *mapping, int input, const char *name, ow_scalar value) {
    if (is_integer(mapping->common) && value.kind == OW_SCALAR_FLOAT) {
        if (!isfinite(value.as.real) && mapping->common != OW_BOOL)
            return ow_fail(OW_ERROR_OVERFLOW, "%s %g does not fit in %s", name, value.as.real,
                           ow_dtype_name(mapping->common));
        value.as.real = mapping->common == OW_BOOL ? value.as.real : trunc(value.as.real);
    }
    owk_element element;
    const void *from = &value.as;
    ow_dtype dtype = owk_payload_dtype(value.kind);
    if (is_integer(mapping->common)) {
        OW_TRY(ow_store_scalar(name, mapping->common, element.bytes, value));
        from = element.bytes;
        dtype = mapping->common;
    }
    owk_cast_element(mapping->constants[input].bytes, mapping->compute, from, dtype);
    return OW_OK;
}

/* A 0-d integer does not widen the others, so its value may be beyond the dtype of the call. */
static bool may_not_fit(const ow_tensor *tensor, ow_dtype common) {
    const owk_dtype_row own = owk_dtype_info(ow_tensor_dtype(tensor)),
                        call = owk_dtype_info(common);
    if (!is_integer(common) || own.kind == OWK_KIND_BOOL || ow_tensor_ndim(tensor) > 0)
        return false;
    if (own.kind == call.kind)
        return own.size > call.size;
    return own.kind == OWK_KIND_SIGNED || own.size >= call.size;
}

ow_status owk_plan_mapping(ow_context *call, const owk_mapped_function *function,
                           const owk_mapped_input *inputs, owk_mapping *mapping) {
    mapping->common = common_dtype(function, ow_context_dtype(call));
    mapping->compute = owk_dtype_info(mapping->common).compute;
    mapping->operand_count = function->operand_count;
    mapping->array_count = array_count(function);
    mapping->input_count = mapping->array_count + function->parameter_count;
    mapping->gives_bool = function->result == OWK_MAPS_TO_BOOL;
    mapping->is_slow = function->is_slow;
    memset(mapping->is_rounded, 0, sizeof mapping->is_rounded);
    memset(mapping->constants, 0, sizeof mapping->constants);

    const ow_tensor *tensors[1 + OWK_MAPPED_ARRAYS] = {ow_result(call, 0)};
    const bool is_narrow = !is_integer(mapping->common) && mapping->common != mapping->compute;
    for (int i = 0; i < mapping->input_count; i++) {
        const ow_tensor *tensor = inputs[i].tensor;
        ow_scalar value = inputs[i].scalar;
        if (tensor && !may_not_fit(tensor, mapping->common)) {
            tensors[1 + i] = tensor;
            mapping->is_rounded[i] = is_narrow && i < mapping->operand_count &&
                                     ow_tensor_ndim(tensor) > 0 &&
                                     ow_tensor_dtype(tensor) != mapping->common;
            continue;
        }
        if (tensor)
            OW_TRY(owk_attached_host->tensor_get(tensor, OW_INTS(), &value));
        OW_TRY(set_constant(mapping, i, inputs[i].name, value));
    }
    mapping->count = ow_tensor_numel(tensors[0]);
    return owk_rows_in_memory_order(&mapping->rows,
                                    (ow_tensors){tensors, 1 + (size_t)mapping->array_count});
}
