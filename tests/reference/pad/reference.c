#include <math.h>
#include <string.h>

#include "pad_reference.h"
#include "tests/reference/rules.h"

enum { FILL = -1 };

typedef struct widths {
    int64_t before, after;
} widths;

static widths widths_of(const pad_args *args, int dim) {
    const size_t at = 2 * (size_t)(args->self->ndim - 1 - dim);
    return at < args->pad.size ? (widths){args->pad.data[at], args->pad.data[at + 1]}
                               : (widths){0, 0};
}

static bool has_mode(const pad_args *args, const char *mode) { return !strcmp(args->mode, mode); }

static int64_t cropped(int64_t width) { return width < 0 ? -width : 0; }

static int64_t modulo(int64_t a, int64_t b) { return (a % b + b) % b; }

/* The index that the output's `at` reads, along a dimension of that length. */
static int64_t source_of(const pad_args *args, widths pad, int64_t length, int64_t at) {
    const int64_t source = at - pad.before;
    if (has_mode(args, "constant"))
        return source >= 0 && source < length ? source : FILL;
    if (has_mode(args, "replicate"))
        return source < 0 ? 0 : source < length ? source : length - 1;
    if (has_mode(args, "circular")) {
        const int64_t first = cropped(pad.before), kept = length - first - cropped(pad.after);
        return first + modulo(source - first, kept);
    }
    const int64_t phase = length > 1 ? modulo(source, 2 * (length - 1)) : 0;
    return phase < length ? phase : 2 * (length - 1) - phase;
}

static ow_status padded_shape(const pad_args *args, int64_t *shape) {
    for (int d = 0; d < args->self->ndim; d++) {
        const widths pad = widths_of(args, d);
        const int64_t length = args->self->shape[d];
        if (fabsl((long double)pad.before) + fabsl((long double)pad.after) > 0x1p62L)
            return OW_ERROR_OVERFLOW;
        const bool crops_first = has_mode(args, "constant") || has_mode(args, "circular");
        const int64_t kept =
            crops_first ? length - cropped(pad.before) - cropped(pad.after) : length;
        shape[d] = pad.before + length + pad.after;
        if (shape[d] < 0 || kept < 0 || (kept == 0 && shape[d] > 0 && !has_mode(args, "constant")))
            return OW_ERROR_SHAPE;
    }
    return OW_OK;
}

static array *padded(const pad_args *args, ow_ints shape, const array *fill) {
    const array *self = args->self;
    array *output = new_array(self->dtype, shape);
    int64_t *sources[OW_MAX_DIMS], index[OW_MAX_DIMS] = {0};
    for (int d = 0; d < self->ndim; d++) {
        sources[d] = allocate(shape.data[d], sizeof(int64_t));
        for (int64_t at = 0; at < shape.data[d]; at++)
            sources[d][at] = source_of(args, widths_of(args, d), self->shape[d], at);
    }
    for (int64_t at = 0; at < output->count; at++, next_index(index, shape)) {
        int64_t from = 0;
        for (int d = 0; d < self->ndim && from != FILL; d++)
            from =
                sources[d][index[d]] == FILL ? FILL : from * self->shape[d] + sources[d][index[d]];
        copy_element(output, at, from == FILL ? fill : self, from == FILL ? 0 : from);
    }
    return output;
}

ow_status pad_reference(const pad_args *args, result *results) {
    const bool is_constant = has_mode(args, "constant");
    if (!is_constant && !has_mode(args, "reflect") && !has_mode(args, "replicate") &&
        !has_mode(args, "circular"))
        return OW_ERROR_ARGUMENT;
    if (args->pad.size % 2 != 0 || args->pad.size / 2 > (size_t)args->self->ndim)
        return OW_ERROR_SHAPE;
    const number value = scalar_number(args->value);
    if (!is_constant && (value.real != 0 || value.imaginary != 0))
        return OW_ERROR_ARGUMENT;
    const array *fill = fill_value(args->value, args->self->dtype);
    if (!fill)
        return OW_ERROR_OVERFLOW;

    ow_ints shape;
    const ow_status status = padded_shape(args, new_ints((size_t)args->self->ndim, &shape));
    if (status == OW_OK)
        results[0] = (result){padded(args, shape, fill), .by_value = isnan(value.real)};
    return status;
}

ow_status constant_pad_reference(const constant_pad_args *args, result *results) {
    return pad_reference(&(pad_args){args->self, args->pad, "constant", args->value}, results);
}

static ow_status pad_last(size_t dims, const char *mode, array *self, ow_ints padding,
                          result *results) {
    if (padding.size != 2 * dims)
        return OW_ERROR_SHAPE;
    return pad_reference(&(pad_args){self, padding, mode, ow_none()}, results);
}

ow_status reflection_pad1d_reference(const reflection_pad1d_args *args, result *results) {
    return pad_last(1, "reflect", args->self, args->padding, results);
}

ow_status reflection_pad2d_reference(const reflection_pad2d_args *args, result *results) {
    return pad_last(2, "reflect", args->self, args->padding, results);
}

ow_status reflection_pad3d_reference(const reflection_pad3d_args *args, result *results) {
    return pad_last(3, "reflect", args->self, args->padding, results);
}

ow_status replication_pad1d_reference(const replication_pad1d_args *args, result *results) {
    return pad_last(1, "replicate", args->self, args->padding, results);
}

ow_status replication_pad2d_reference(const replication_pad2d_args *args, result *results) {
    return pad_last(2, "replicate", args->self, args->padding, results);
}

ow_status replication_pad3d_reference(const replication_pad3d_args *args, result *results) {
    return pad_last(3, "replicate", args->self, args->padding, results);
}
