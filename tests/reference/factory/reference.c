#include <math.h>

#include "factory_reference.h"
#include "tests/reference/promotion.h"
#include "tests/reference/rules.h"

__extension__ typedef __int128 wide_integer;

static ow_dtype or_else(ow_dtype dtype, ow_dtype otherwise) {
    return dtype == OW_DTYPE_NONE ? otherwise : dtype;
}

static ow_status new_result(ow_dtype dtype, ow_ints size, const ow_device *device,
                            result *results) {
    const ow_status status = check_size(size);
    if (status != OW_OK)
        return status;
    results[0] = (result){new_array(dtype, size), .has_strides = true};
    results[0].tensor->is_on_host = !device || device->type == OW_DEVICE_CPU;
    return OW_OK;
}

ow_status empty_reference(const empty_args *args, result *results) {
    const ow_status status =
        new_result(or_else(args->dtype, OW_FLOAT32), args->size, args->device, results);
    if (status != OW_OK)
        return status;
    results[0].tensor->elements = NULL; /* any will do */
    return apply_format(results[0].tensor, args->memory_format, NULL);
}

ow_status empty_strided_reference(const empty_strided_args *args, result *results) {
    const ow_status status = empty_reference(
        &(empty_args){args->size, args->dtype, args->device, OW_MEMORY_FORMAT_NONE}, results);
    if (status != OW_OK || args->stride.size != args->size.size)
        return status != OW_OK ? status : OW_ERROR_SHAPE;
    for (size_t d = 0; d < args->size.size; d++) {
        if (fabsl((long double)args->stride.data[d]) > MOST_ELEMENTS) {
            results[0].tensor = NULL; /* a caller's output keeps its own strides */
            return OW_ERROR_OVERFLOW;
        }
        results[0].tensor->strides[d] = args->stride.data[d];
    }
    return OW_OK;
}

ow_status full_reference(const full_args *args, result *results) {
    const ow_dtype dtype =
        or_else(args->dtype, promote_operands((arrays){0}, &args->fill_value, 1));
    const array *value = fill_value(args->fill_value, dtype);
    const ow_status status =
        value ? new_result(dtype, args->size, args->device, results) : OW_ERROR_OVERFLOW;
    if (status != OW_OK)
        return status;
    for (int64_t at = 0; at < results[0].tensor->count; at++)
        copy_element(results[0].tensor, at, value, 0);
    results[0].by_value = isnan(scalar_number(args->fill_value).real);
    return OW_OK;
}

ow_status scalar_tensor_reference(const scalar_tensor_args *args, result *results) {
    return full_reference(
        &(full_args){OW_INTS(), args->s, or_else(args->dtype, OW_FLOAT32), args->device}, results);
}

ow_status full_like_reference(const full_like_args *args, result *results) {
    const array *self = args->self;
    const ow_device own = self->is_on_host ? ow_cpu() : checked_device();
    const ow_status status = full_reference(&(full_args){shape_of(self), args->fill_value,
                                                         or_else(args->dtype, self->dtype),
                                                         args->device ? args->device : &own},
                                            results);
    return status == OW_OK ? apply_format(results[0].tensor, args->memory_format, self) : status;
}

ow_status empty_like_reference(const empty_like_args *args, result *results) {
    const ow_status status = full_like_reference(
        &(full_like_args){args->self, ow_int(0), args->dtype, args->device, args->memory_format},
        results);
    results[0].tensor->elements = NULL;
    return status;
}

ow_status zero_each_reference(const zero_each_args *args, result *results) {
    result *items = allocate((int64_t)args->self.size, sizeof *items);
    results[0] = (result){.items = items, .item_count = args->self.size};
    ow_status status = args->self.size ? OW_OK : OW_ERROR_ARGUMENT;
    for (size_t i = 0; i < args->self.size && status == OW_OK; i++)
        status = fill_in_place_reference(&(fill_in_place_args){args->self.data[i], ow_int(0)},
                                         &items[i]);
    return status;
}

ow_status filled_reference(const filled_args *args, result *results) {
    return full_like_reference(&(full_like_args){args->self, .fill_value = args->value}, results);
}

ow_status fill_in_place_reference(const fill_in_place_args *args, result *results) {
    const ow_status status = filled_reference(&(filled_args){args->self, args->value}, results);
    results[0].has_strides = false;
    results[0].view_of = args->self;
    return status == OW_OK ? check_writable(args->self) : status;
}

static bool is_finite_real(ow_scalar scalar) {
    return scalar.kind != OW_SCALAR_COMPLEX && isfinite(scalar_number(scalar).real);
}

/* Integers are counted by stepping. With a float the length is, by definition, a double's. */
static long double arange_length(const arange_step_args *args) {
    const long double start = scalar_number(args->start).real, end = scalar_number(args->end).real,
                      step = scalar_number(args->step).real;
    if (args->start.kind == OW_SCALAR_FLOAT || args->end.kind == OW_SCALAR_FLOAT ||
        args->step.kind == OW_SCALAR_FLOAT || (end - start) / step > MOST_ELEMENTS)
        return ceil(((double)end - (double)start) / (double)step);
    int64_t count = 0;
    const wide_integer last = (wide_integer)end;
    for (wide_integer term = (wide_integer)start; step > 0 ? term < last : term > last; count++)
        term += (wide_integer)step;
    return (long double)count;
}

static ow_status real_arange(const arange_step_args *args, ow_dtype dtype, result *results) {
    long double start = scalar_number(args->start).real, step = scalar_number(args->step).real;
    const long double end = scalar_number(args->end).real;
    if (!is_finite_real(args->start) || !is_finite_real(args->end) || !is_finite_real(args->step) ||
        step == 0 || (end - start) / step < 0)
        return OW_ERROR_ARGUMENT;
    const long double length = arange_length(args);
    if (length > MOST_ELEMENTS || (length > 0 && !fill_value(args->start, dtype)))
        return OW_ERROR_OVERFLOW;

    start = is_integer(dtype) ? truncl(start) : start;
    step = is_integer(dtype) ? truncl(step) : step;
    const ow_status status = new_result(dtype, OW_INTS((int64_t)length), args->device, results);
    if (status != OW_OK)
        return status;
    array *terms = results[0].tensor;
    for (int64_t at = 0; at < terms->count; at++) {
        const long double term = start + (long double)at * step;
        if (term < least_of(dtype) || term > greatest_of(dtype))
            return OW_ERROR_OVERFLOW;
        set_number(terms, at, real_number(term));
    }
    /* In double, start, step, the product and the sum each round once, by 2^-53 of at most this
     * much. That can carry the final rounding to a neighbour. Small whole numbers are exact. */
    const long double reach = fabsl(start) + fabsl(length * step);
    if (reach > 0x1p53L || start != truncl(start) || step != truncl(step)) {
        results[0].margin = (double)(4 * 0x1p-53L * reach);
        results[0].ulps = 1;
    }
    return OW_OK;
}

static ow_scalar part_of(ow_scalar scalar, int part) {
    if (scalar.kind == OW_SCALAR_COMPLEX)
        return ow_float(scalar.as.parts[part]);
    return part ? ow_int(0) : scalar;
}

/* A part that starts at its end and has no step is constant. Any other is an arange of its own. */
static ow_status complex_arange(const arange_step_args *args, ow_dtype dtype, result *results) {
    result parts[2] = {0};
    for (int i = 0; i < 2; i++) {
        const arange_step_args own = {part_of(args->start, i), part_of(args->end, i),
                                      part_of(args->step, i), .device = args->device};
        if (scalar_number(own.step).real == 0 &&
            scalar_number(own.start).real == scalar_number(own.end).real)
            continue;
        const ow_status status = real_arange(&own, format_of(dtype)->part, &parts[i]);
        if (status != OW_OK)
            return status;
    }
    const array *reals = parts[0].tensor, *imaginaries = parts[1].tensor;
    if ((!reals && !imaginaries) || (reals && imaginaries && reals->count != imaginaries->count))
        return OW_ERROR_ARGUMENT;
    const ow_status status =
        new_result(dtype, shape_of(reals ? reals : imaginaries), args->device, results);
    if (status != OW_OK)
        return status;
    const number start = scalar_number(args->start);
    for (int64_t at = 0; at < results[0].tensor->count; at++)
        set_number(results[0].tensor, at,
                   (number){reals ? number_at(reals, at).real : start.real,
                            imaginaries ? number_at(imaginaries, at).real : start.imaginary});
    results[0].margin = fmax(parts[0].margin, parts[1].margin);
    results[0].ulps = fmax(parts[0].ulps, parts[1].ulps);
    return OW_OK;
}

ow_status arange_step_reference(const arange_step_args *args, result *results) {
    const ow_scalar scalars[] = {args->start, args->end, args->step};
    const ow_dtype dtype = or_else(args->dtype, promote_operands((arrays){0}, scalars, 3));
    if (dtype == OW_DTYPE_NONE)
        return OW_ERROR_TYPE;
    return (kind_of(dtype) == COMPLEX ? complex_arange : real_arange)(args, dtype, results);
}

ow_status arange_start_reference(const arange_start_args *args, result *results) {
    /* True steps by 1, and has no say in the dtype. */
    return arange_step_reference(
        &(arange_step_args){args->start, args->end, ow_bool(true), args->dtype, args->device},
        results);
}

ow_status arange_reference(const arange_args *args, result *results) {
    return arange_start_reference(
        &(arange_start_args){ow_bool(false), args->end, args->dtype, args->device}, results);
}
