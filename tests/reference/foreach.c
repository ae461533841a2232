#include "foreach.h"

#include "rules.h"

enum { MOST_ITEMS = 4 };

/* SIZE_MAX for an input that the items share. */
static size_t length_of(const foreach_form *form, const foreach_args *args, int i) {
    switch (form->inputs[i]) {
    case TENSOR_LIST: return args->tensor_lists[i].size;
    case SCALAR_LIST: return args->scalar_lists[i].size;
    case SCALARS_IN_TENSOR:
        return args->shared.tensors[i] ? (size_t)args->shared.tensors[i]->count : 0;
    default: return SIZE_MAX;
    }
}

static ow_status find_length(const foreach_form *form, const foreach_args *args, size_t *length) {
    *length = SIZE_MAX;
    for (int i = 0; i < form->item->input_count; i++) {
        const array *shared = args->shared.tensors[i];
        if (shared && shared->ndim != (form->inputs[i] == SCALARS_IN_TENSOR))
            return OW_ERROR_SHAPE;
        const size_t own = length_of(form, args, i);
        if (own == SIZE_MAX)
            continue;
        if (*length != SIZE_MAX && own != *length)
            return OW_ERROR_SHAPE;
        if (own == 0)
            return OW_ERROR_ARGUMENT;
        *length = own;
    }
    return OW_OK;
}

static ow_scalar as_scalar(ow_value value) {
    switch (value.type) {
    case OW_TYPE_SCALAR: return value.as.scalar;
    case OW_TYPE_BOOL: return ow_bool(value.as.boolean);
    case OW_TYPE_INT: return ow_int(value.as.integer);
    case OW_TYPE_FLOAT: return ow_float(value.as.real);
    default: return ow_none();
    }
}

/* The samples' tensors of scalars hold small whole numbers. */
static pointwise_args item_of(const foreach_form *form, const foreach_args *args, size_t item) {
    pointwise_args own = args->shared;
    for (int i = 0; i < form->item->input_count; i++) {
        if (form->inputs[i] == TENSOR_LIST)
            own.tensors[i] = args->tensor_lists[i].data[item];
        if (form->inputs[i] == SCALAR_LIST)
            own.scalars[i] = args->scalar_lists[i].data[item];
        if (form->inputs[i] == BY_DEFAULT)
            own.scalars[i] = as_scalar(form->defaults[i]);
        if (form->inputs[i] == SCALARS_IN_TENSOR) {
            own.scalars[i] = ow_int(integer_at(own.tensors[i], (int64_t)item));
            own.tensors[i] = NULL;
        }
    }
    return own;
}

ow_status foreach_expect(const foreach_form *form, const foreach_args *args, result *results) {
    size_t length;
    ow_status status = find_length(form, args, &length);
    if (status != OW_OK)
        return status;
    results[0] = (result){.items = allocate((int64_t)length, sizeof(result)), .item_count = length};
    for (size_t item = 0; item < length && status == OW_OK; item++) {
        const pointwise_args own = item_of(form, args, item);
        status = pointwise_expect(form->item, &own, &results[0].items[item]);
    }
    return status;
}

static void set_item(const foreach_form *form, foreach_args *args, size_t item, ow_dtype dtype) {
    const pointwise_args own = pointwise_plain_call(form->item, dtype, any_shape(0, 3, 7));
    for (int i = 0; i < form->item->input_count; i++) {
        if (form->inputs[i] == TENSOR_LIST)
            args->tensor_lists[i].data[item] = in_writable_layout(own.tensors[i]);
        if (form->inputs[i] == SCALAR_LIST)
            ((ow_scalar *)args->scalar_lists[i].data)[item] = own.scalars[i];
    }
}

/* A sound call, whose items all have the dtype. */
static foreach_args plain_lists(const foreach_form *form, ow_dtype dtype, size_t length) {
    foreach_args args = {.shared = pointwise_plain_call(form->item, dtype, OW_INTS())};
    for (int i = 0; i < form->item->input_count; i++) {
        if (form->inputs[i] == TENSOR_LIST) {
            args.shared.tensors[i] = NULL;
            args.tensor_lists[i] =
                (arrays){(array **)allocate(MOST_ITEMS, sizeof(array *)), length};
        } else if (form->inputs[i] == SCALAR_LIST) {
            args.scalar_lists[i] = (ow_scalars){allocate(MOST_ITEMS, sizeof(ow_scalar)), length};
        } else if (form->inputs[i] == SCALARS_IN_TENSOR) {
            array *scalars = new_array(OW_INT16, OW_INTS((int64_t)length));
            for (int64_t at = 0; at < scalars->count; at++)
                set_integer(scalars, at, dtype == OW_BOOL ? 1 : random_between(1, 9));
            scalars->is_on_host = true;
            args.shared.tensors[i] = in_writable_layout(scalars);
        }
    }
    for (size_t item = 0; item < length; item++)
        set_item(form, &args, item, dtype);
    return args;
}

/* The last item has another dtype, unless that would need a cell that is not listed. */
static void try_mixed_dtypes(const foreach_form *form, ow_dtype dtype) {
    foreach_args args = plain_lists(form, dtype, 3);
    const ow_dtype other = any_dtype();
    /* Real samples have values that are too wild for a complex function's reference. */
    const bool is_alike = (kind_of(other) == COMPLEX) == (kind_of(dtype) == COMPLEX);
    if (!(form->listed >> other & 1) || !is_alike || form->item->has_choice)
        return;
    set_item(form, &args, 2, other);
    const pointwise_args last = item_of(form, &args, 2);
    if (form->listed >> pointwise_cell(form->item, &last) & 1)
        check_sample(&args);
}

/* What is wrong comes last, when earlier items could have been written. */
static void try_errors(const foreach_form *form, ow_dtype dtype) {
    foreach_args args = plain_lists(form, dtype, 0);
    check_sample(&args);
    for (int i = 0; i < form->item->input_count; i++) {
        args = plain_lists(form, dtype, 2);
        if (form->inputs[i] == TENSOR_LIST && i == 0)
            args.tensor_lists[i].data[1]->is_read_only = true;
        else if (form->inputs[i] == TENSOR_LIST && one_in(2))
            args.tensor_lists[i].data[1] = patterned(dtype, OW_INTS(8), MODERATE);
        else if (form->inputs[i] == TENSOR_LIST)
            args.tensor_lists[i].size = 1;
        else if (form->inputs[i] == SCALAR_LIST)
            args.scalar_lists[i].size = 1;
        else if (args.shared.tensors[i])
            args.shared.tensors[i] = patterned(dtype, OW_INTS(2, 1), MODERATE);
        check_sample(&args);
    }
}

void foreach_samples(const foreach_form *form, ow_dtype dtype) {
    for (int i = 0; i < rounds(3); i++) {
        const foreach_args args = plain_lists(form, dtype, (size_t)random_between(1, MOST_ITEMS));
        check_sample(&args);
    }
    for (int i = 0; i < rounds(2); i++)
        try_mixed_dtypes(form, dtype);
    if (rounds(1))
        try_errors(form, dtype);
}
