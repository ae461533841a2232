#include <math.h>

#include "select_reference.h"
#include "tests/reference/ordering.h"

/* The element at a rank, counted from 0, or at one of these. */
enum { MEDIAN = -1, NANMEDIAN = -2 };

static int64_t chosen_index(sorted_slice sorted, int64_t rank) {
    if (rank == MEDIAN && sorted.numbers < sorted.length)
        rank = sorted.numbers; /* the first NaN */
    else if (rank < 0)
        rank = sorted.numbers > 0 ? (sorted.numbers - 1) / 2 : 0;
    return sorted.elements[rank].index;
}

static ow_status along_dim(const array *self, int64_t dim, bool keepdim, int64_t rank,
                           result *results) {
    slices s;
    if (!slice_along(self, dim, &s) || s.length == 0 || rank >= s.length)
        return OW_ERROR_INDEX;
    array *values = results[0].tensor = per_slice(&s, self->dtype, 1, keepdim);
    array *indices = results[1].tensor = per_slice(&s, OW_INT64, 1, keepdim);
    sorting ascending = {.slices = &s};
    for (int64_t slice = 0; slice < s.count; slice++) {
        const int64_t index = chosen_index(sort_slice(&ascending, slice), rank);
        copy_element(values, slice, self, slice_position(&s, slice, index));
        set_integer(indices, slice, index);
    }
    return OW_OK;
}

static ow_status over_all(const array *self, int64_t rank, result *results) {
    array *value = results[0].tensor = new_array(self->dtype, OW_INTS());
    if (self->count == 0) {
        set_number(value, 0, real_number(NAN));
        results[0].by_value = true;
        return is_integer(self->dtype) ? OW_ERROR_SHAPE : OW_OK;
    }
    const slices s = one_slice(self);
    copy_element(value, 0, self, chosen_index(sort_slice(&(sorting){.slices = &s}, 0), rank));
    return OW_OK;
}

ow_status kthvalue_reference(const kthvalue_args *args, result *results) {
    if (args->k < 1)
        return OW_ERROR_INDEX;
    return along_dim(args->self, args->dim, args->keepdim, args->k - 1, results);
}

ow_status median_reference(const median_args *args, result *results) {
    return over_all(args->self, MEDIAN, results);
}

ow_status nanmedian_reference(const nanmedian_args *args, result *results) {
    return over_all(args->self, NANMEDIAN, results);
}

ow_status median_dim_reference(const median_dim_args *args, result *results) {
    return along_dim(args->self, args->dim, args->keepdim, MEDIAN, results);
}

ow_status nanmedian_dim_reference(const nanmedian_dim_args *args, result *results) {
    return along_dim(args->self, args->dim, args->keepdim, NANMEDIAN, results);
}

ow_status masked_median_reference(const masked_median_args *args, result *results) {
    const array *self = args->self;
    slices s;
    sorting ascending = {.slices = &s};
    if (!slice_along(self, args->dim, &s))
        return OW_ERROR_INDEX;
    if (args->mask && args->mask->dtype != OW_BOOL)
        return OW_ERROR_TYPE;
    if (args->mask)
        ascending.mask = broadcast(args->mask, shape_of(self));
    if (args->mask && !ascending.mask)
        return OW_ERROR_SHAPE;
    const bool has_fill = args->fill.kind != OW_SCALAR_NONE;
    const array *fill = fill_value(has_fill ? args->fill : ow_float(NAN), self->dtype);
    if (has_fill && !fill)
        return OW_ERROR_OVERFLOW;

    array *values = results[0].tensor = per_slice(&s, self->dtype, 1, args->keepdim);
    for (int64_t slice = 0; slice < s.count; slice++) {
        const sorted_slice sorted = sort_slice(&ascending, slice);
        if (sorted.numbers > 0) {
            const int64_t index = chosen_index(sorted, NANMEDIAN);
            copy_element(values, slice, self, slice_position(&s, slice, index));
        } else if (has_fill || !is_integer(self->dtype)) {
            copy_element(values, slice, fill, 0);
        } else {
            return OW_ERROR_ARGUMENT;
        }
    }
    results[0].by_value = !is_integer(self->dtype); /* the only NaNs are fills */
    return OW_OK;
}
