/* The samples of every pointwise operator. */
#include "pointwise.h"

#include <math.h>

#include "promotion.h"

/* Enough elements for a second thread, whatever the dtype. */
enum { THREADED_COUNT = 40003 };

typedef struct sampling {
    const pointwise_form *form;
    const pointwise_function *function;
    ow_dtype dtype;
    pointwise_args args;
} sampling;

static bool is_moderate(const sampling *s) {
    const pointwise_reference *reference = s->function->reference;
    return reference->is_moderate ||
           (reference->is_complex_moderate && kind_of(s->dtype) == COMPLEX);
}

static array *any_values(const sampling *s, ow_dtype dtype, ow_ints shape) {
    const pattern what = ONE_OF(pattern, MODERATE, MODERATE, NUMBERS, FEW_VALUES, NEAR_ZERO,
                                EXTREMES, ANY_BITS, SPECIAL);
    if (!is_moderate(s))
        return patterned(dtype, shape, what);
    array *values = patterned(dtype, shape, MODERATE);
    for (int64_t at = 0; is_integer(dtype) && at < values->count; at++)
        set_integer(values, at, integer_at(values, at) % 5);
    return values;
}

/* Of the cell's own category, and within its range. */
static ow_scalar plain_scalar(ow_dtype dtype) {
    const double fraction = (double)random_between(-20, 20) / 7;
    switch (kind_of(dtype)) {
    case BOOLEAN: return ow_bool(true);
    case REAL: return one_in(3) ? ow_int(random_between(1, 3)) : ow_float(fraction);
    case COMPLEX: return ow_complex(fraction, (double)random_between(-2, 2));
    default: return ow_int(random_between(1, 9));
    }
}

static ow_scalar in_type(ow_scalar scalar, ow_type type) {
    const long double value = scalar_number(scalar).real;
    if (type == OW_TYPE_INT)
        return ow_int(fabsl(value) < INT32_MAX ? (int64_t)value : 1);
    if (type == OW_TYPE_BOOL)
        return ow_bool(one_in(2));
    return type == OW_TYPE_FLOAT ? ow_float((double)value) : scalar;
}

static bool is_tensor(const sampling *s, int i) {
    return s->form->inputs[i].type == OW_TYPE_TENSOR;
}

static bool is_mask(const sampling *s, int i) {
    return i >= s->form->operand_count && i < s->form->array_count;
}

static bool suits(const pointwise_form *form, const pointwise_function *function, ow_dtype dtype) {
    const bool outgrows_self =
        form->is_in_place && function->result == RESULT_FLOAT && is_integer(dtype);
    return (function->served >> dtype & 1) && !outgrows_self;
}

/* A sound call: every tensor is contiguous, and has the cell's dtype and this shape. */
static sampling plain_call(const pointwise_form *form, ow_dtype dtype, ow_ints shape) {
    sampling s = {.form = form, .dtype = dtype};
    const int64_t first = random_below(form->function_count);
    s.function = &form->functions[first];
    for (int i = 1; i < form->function_count && !suits(form, s.function, dtype); i++)
        s.function = &form->functions[(first + i) % form->function_count];
    s.args.word = s.function->word;
    for (int i = 0; i < form->input_count; i++) {
        if (is_tensor(&s, i))
            s.args.tensors[i] = any_values(&s, is_mask(&s, i) ? OW_BOOL : dtype, shape);
        else
            s.args.scalars[i] = in_type(plain_scalar(dtype), form->inputs[i].type);
    }
    return s;
}

/* Otherwise nearly every integer division would be refused. */
static void remove_zero_divisors(const sampling *s) {
    array *divisors = s->args.tensors[1];
    if (!s->function->divides || !divisors || !is_integer(divisors->dtype))
        return;
    for (int64_t at = 0; at < divisors->count; at++)
        if (load_bits(element_at(divisors, at), divisors->dtype) == 0)
            set_integer(divisors, at, 1);
}

pointwise_args pointwise_plain_call(const pointwise_form *form, ow_dtype dtype, ow_ints shape) {
    const sampling s = plain_call(form, dtype, shape);
    remove_zero_divisors(&s);
    return s.args;
}

static void try_call(const sampling *s) {
    remove_zero_divisors(s);
    pointwise_args args = s->args;
    for (int i = 0; i < s->form->input_count; i++)
        if (args.scalars[i].kind == OW_SCALAR_FLOAT)
            args.optional_floats[i] = &args.scalars[i].as.real;
    check_sample(&args);
}

static void lay_out(sampling *s, int i, array *a) {
    s->args.tensors[i] = s->form->is_in_place && i == 0 ? in_writable_layout(a) : in_any_layout(a);
}

/* Other shapes, dtypes, layouts and scalars, which may pick another cell. */
static void vary(sampling *s, ow_ints shape) {
    for (int i = 0; i < s->form->input_count; i++) {
        const ow_type type = s->form->inputs[i].type;
        const bool is_written = s->form->is_in_place && i == 0;
        if (s->form->inputs[i].is_optional && one_in(4)) {
            s->args.tensors[i] = NULL;
            s->args.scalars[i] = ow_none();
        } else if (is_tensor(s, i)) {
            const ow_dtype dtype = is_mask(s, i) ? OW_BOOL : one_in(2) ? s->dtype : any_dtype();
            const ow_ints own = is_written  ? shape
                                : one_in(4) ? OW_INTS()
                                            : any_shape_within(shape);
            lay_out(s, i, any_values(s, dtype, own));
        } else {
            const bool is_wild = !is_moderate(s) && one_in(i < s->form->operand_count ? 2 : 3);
            s->args.scalars[i] =
                in_type(is_wild ? any_scalar(s->dtype) : plain_scalar(s->dtype), type);
        }
    }
}

static void try_varied(const pointwise_form *form, ow_dtype dtype, ow_ints shape) {
    sampling s = plain_call(form, dtype, shape);
    ow_dtype cell;
    do {
        vary(&s, shape);
        cell = pointwise_cell(form, &s.args);
    } while (cell != dtype && (cell != OW_DTYPE_NONE || !one_in(8)));
    try_call(&s);
}

/* An integer operand that the cell's dtype may not hold. */
static void try_misfit(const pointwise_form *form, ow_dtype dtype) {
    sampling s = plain_call(form, dtype, OW_INTS(5));
    const int i = (int)random_between(form->is_in_place, form->input_count - 1);
    const ow_scalar scalar =
        ONE_OF(ow_scalar, ow_int(-1), ow_int(-200), ow_int(300), ow_int(INT64_C(1) << 32),
               ow_int(INT64_MIN), ow_uint(UINT64_MAX), ow_int(7));
    if (i >= form->input_count || is_mask(&s, i) || is_moderate(&s)) {
        /* It stays a plain call. */
    } else if (is_tensor(&s, i)) {
        s.args.tensors[i] =
            new_array(scalar.kind == OW_SCALAR_UINT ? OW_UINT64 : OW_INT64, OW_INTS());
        set_number(s.args.tensors[i], 0, scalar_number(scalar));
    } else {
        s.args.scalars[i] = in_type(scalar, form->inputs[i].type);
    }
    if (pointwise_cell(form, &s.args) == dtype)
        try_call(&s);
}

/* An integer tensor, and a float or complex scalar at or beside one of its elements. */
static void try_thresholds(const pointwise_form *form, ow_dtype dtype) {
    const int at = form->inputs[0].type == OW_TYPE_TENSOR;
    for (size_t i = 0; i < ow_dtype_count() && form->inputs[at].type == OW_TYPE_SCALAR; i++) {
        const ow_dtype own = ow_dtype_at(i);
        if (!is_integer(own))
            continue;
        const ow_ints shape = ONE_OF(ow_ints, OW_INTS(), OW_INTS(9), OW_INTS(5, 7), OW_INTS(300));
        sampling s = plain_call(form, dtype, shape);
        array *integers =
            patterned(own, shape, ONE_OF(pattern, NUMBERS, NARROW, EXTREMES, MODERATE));
        const double element = (double)number_at(integers, 0).real;
        const double threshold = element + ONE_OF(double, 0, 0, 0.5, -0.5, 1e-9, -1e-60);
        lay_out(&s, 1 - at, integers);
        s.args.scalars[at] = kind_of(dtype) == COMPLEX
                                 ? ow_complex(threshold, one_in(4) ? 1e-60 : 0)
                                 : ow_float(threshold);
        try_call(&s);
    }
}

/* Bases at and beside 1 and -1, to an integer that the compute type may not hold. */
static void try_large_exponent(const pointwise_form *form, ow_dtype dtype) {
    sampling s = plain_call(form, dtype, OW_INTS(12));
    const long double step = last_place(dtype, 1);
    for (int64_t at = 0; s.args.tensors[0] && at < 8; at++) {
        const long double base = at < 2 ? 1 : at < 4 ? 1 + step : at < 6 ? 1 - step : 0;
        set_number(s.args.tensors[0], at, real_number(at % 2 ? -base : base));
    }
    s.args.scalars[0] = s.args.tensors[0] ? ow_none() : ow_float(-1);
    const int64_t size = (INT64_C(1) << ONE_OF(int, 24, 29, 53, 60)) + random_below(4000);
    const ow_scalar exponent =
        ONE_OF(ow_scalar, ow_int(size), ow_int(size | 1), ow_int(-size), ow_uint(UINT64_MAX));
    if (is_tensor(&s, 1)) {
        const ow_dtype own = ONE_OF(ow_dtype, OW_INT32, OW_UINT32, OW_INT64, OW_INT64, OW_UINT64);
        s.args.tensors[1] = new_array(own, OW_INTS());
        set_number(s.args.tensors[1], 0, scalar_number(exponent));
    } else {
        s.args.scalars[1] = in_type(exponent, form->inputs[1].type);
    }
    if (pointwise_cell(form, &s.args) == dtype)
        try_call(&s);
}

/* Divisors about the least normal number, so that most quotients are beyond the compute type. */
static void try_huge_quotients(const pointwise_form *form, ow_dtype dtype) {
    sampling s = plain_call(form, dtype, OW_INTS(40));
    const long double least_normal = ldexpl(1, 1 - exponent_bias(dtype));
    s.args.scalars[1] = is_tensor(&s, 1) ? ow_none() : ow_float((double)(-1.5L * least_normal));
    for (int64_t at = 0; is_tensor(&s, 1) && at < 40; at++)
        set_number(s.args.tensors[1], at,
                   real_number(least_normal * ONE_OF(long double, 1, -1, 0.75L, 1.25L, -7)));
    try_call(&s);
}

/* Complex bases, some of them zero, to one whole exponent. */
static void try_whole_exponent(const pointwise_form *form, ow_dtype dtype) {
    sampling s = plain_call(form, dtype, OW_INTS(37));
    const int exponent = ONE_OF(int, 2, 2, 3, 6, 1, -1, -2, -5);
    if (s.args.tensors[0] && exponent > 0)
        set_number(s.args.tensors[0], random_below(37), real_number(0));
    s.args.scalars[1] = is_tensor(&s, 1) ? ow_none() : ow_int(exponent);
    for (int64_t at = 0; is_tensor(&s, 1) && at < 37; at++)
        set_number(s.args.tensors[1], at, real_number(exponent));
    try_call(&s);
}

/* Every parameter is 1, as alpha is in most calls. */
static void try_unit_parameters(const pointwise_form *form, ow_dtype dtype) {
    sampling s = plain_call(form, dtype, OW_INTS(ONE_OF(int64_t, 3, 37, 300)));
    for (int i = form->array_count; i < form->input_count; i++)
        s.args.scalars[i] = in_type(ow_int(1), form->inputs[i].type);
    try_call(&s);
}

/* Where rounding a scalar, or a quotient, on the way would change the answer. */
static void try_exactness(const pointwise_form *form, ow_dtype dtype) {
    const scalar_rule rule = form->functions[0].scalars;
    for (int i = 0; i < rounds(6); i++) {
        if (rule == SCALARS_COMPARE && (dtype == OW_FLOAT32 || dtype == OW_COMPLEX64))
            try_thresholds(form, dtype);
        if (rule == SCALARS_EXPONENT && kind_of(dtype) == REAL)
            try_large_exponent(form, dtype);
        if (rule == SCALARS_EXPONENT && kind_of(dtype) == COMPLEX)
            try_whole_exponent(form, dtype);
        if (dtype == OW_COMPLEX64 && form->input_count > form->array_count)
            try_unit_parameters(form, dtype);
        if (rule == SCALARS_ROUND && kind_of(dtype) == REAL && i < 2)
            try_huge_quotients(form, dtype);
    }
}

/* Several tiles, with a part of one at each edge: of long rows, short rows, and transposed ones. */
static void try_tiles(const pointwise_form *form, ow_dtype dtype) {
    const ow_ints shape =
        ONE_OF(ow_ints, OW_INTS(2, 1032), OW_INTS(401, 3), OW_INTS(35, 37), OW_INTS(290, 2, 2),
               OW_INTS(9, 16), OW_INTS(3, 300), OW_INTS(67, 66));
    sampling s = plain_call(form, dtype, shape);
    for (int i = form->is_in_place; i < form->array_count; i++) {
        if (!s.args.tensors[i])
            continue;
        const ow_dtype own = s.args.tensors[i]->dtype;
        if (i > 0 && one_in(2)) {
            ow_ints part;
            int64_t *sizes = new_ints(shape.size, &part);
            for (size_t d = 0; d < shape.size; d++)
                sizes[d] = one_in(2) ? 1 : shape.data[d];
            s.args.tensors[i] = any_values(&s, own, part);
        } else {
            laid_out(s.args.tensors[i], ONE_OF(layout_kind, CONTIGUOUS, TRANSPOSED, SLICED));
        }
    }
    try_call(&s);
}

/* One operand, or all but the first, have a single value for each row. Rows are on either side of
 * the length from which such values are not repeated. */
static void try_columns(const pointwise_form *form, ow_dtype dtype, bool is_first) {
    sampling s = plain_call(form, dtype, OW_INTS(2, ONE_OF(int64_t, 31, 32, 45, 70)));
    for (int i = 0; i < form->operand_count; i++)
        if (s.args.tensors[i] && (i == 0) == is_first)
            s.args.tensors[i] = any_values(&s, dtype, OW_INTS(2, 1));
    try_call(&s);
}

static void try_errors(const pointwise_form *form, ow_dtype dtype) {
    const int last = form->array_count - 1;
    sampling s;
    if (last > 0 && form->inputs[last].type == OW_TYPE_TENSOR) {
        s = plain_call(form, dtype, OW_INTS(2, 3));
        const ow_dtype own =
            one_in(2) || !is_mask(&s, last) ? s.args.tensors[last]->dtype : OW_INT8;
        s.args.tensors[last] = any_values(&s, own, one_in(2) ? OW_INTS(2) : OW_INTS(2, 1, 3));
        try_call(&s);
    }
    if (form->is_in_place) {
        s = plain_call(form, dtype, OW_INTS(2, 3));
        s.args.tensors[0] = any_values(&s, dtype, OW_INTS(2, 3));
        if (one_in(2))
            s.args.tensors[0]->is_read_only = true;
        else
            laid_out(s.args.tensors[0], WINDOWS);
        try_call(&s);
    }
    if (form->has_choice) {
        s = plain_call(form, dtype, OW_INTS(3));
        s.args.word =
            one_in(4) ? "neither" : form->functions[random_below(form->function_count)].word;
        try_call(&s);
    }
    s = plain_call(form, dtype, OW_INTS(3, 40));
    if (s.function->divides && is_integer(dtype)) {
        remove_zero_divisors(&s);
        if (s.args.tensors[1])
            set_integer(in_writable_layout(s.args.tensors[1]), random_below(120), 0);
        else
            s.args.scalars[1] = ow_bool(false);
        check_sample(&s.args);
    }
}

void pointwise_samples(const pointwise_form *form, ow_dtype dtype) {
    for (int i = 0; i < rounds(3); i++) {
        const sampling s = plain_call(form, dtype, OW_INTS(random_between(8, 99)));
        try_call(&s);
    }
    for (int i = 0; i < rounds(form->input_count > 1 ? 12 : 4); i++)
        try_varied(form, dtype, any_shape(0, 4, 4));
    for (int i = 0; i < rounds(is_integer(dtype) && form->input_count > 1 ? 4 : 0); i++)
        try_misfit(form, dtype);
    try_exactness(form, dtype);
    for (int i = 0; i < rounds(1); i++) {
        try_errors(form, dtype);
        try_tiles(form, dtype);
        if (form->operand_count > 1)
            try_columns(form, dtype, false);
        if (form->operand_count > 1 && !form->is_in_place)
            try_columns(form, dtype, true);
    }
    if (rounds(1) && checked_device().type == OW_DEVICE_CPU && one_in(60)) {
        const sampling s = plain_call(form, dtype, OW_INTS(THREADED_COUNT));
        try_call(&s);
    }
}
