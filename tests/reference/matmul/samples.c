#include <math.h>

#include "matmul_reference.h"

typedef enum data_kind {
    WHOLE,    /* floats whose sums are exact, so that no wrong term or early rounding can hide */
    INEXACT,  /* floats that round */
    SPECIALS, /* whole numbers, and a few NaNs and infinities */
} data_kind;

typedef struct sizes {
    int64_t rows, columns, depth;
} sizes;

static data_kind any_data_kind(void) { return ONE_OF(data_kind, WHOLE, WHOLE, INEXACT, SPECIALS); }

/* Integers are from the whole range, so that they wrap. Bools are sparse enough that a sum of
 * `depth` products is often false. */
static array *filled(ow_dtype dtype, ow_ints shape, data_kind kind, int64_t depth) {
    if (dtype != OW_BOOL && (is_integer(dtype) || kind == INEXACT))
        return patterned(dtype, shape, is_integer(dtype) ? ANY_BITS : MODERATE);
    array *made = new_array(dtype, shape);
    if (dtype == OW_BOOL) {
        const int64_t rarity = 1 + (int64_t)sqrt((double)depth);
        for (int64_t at = 0; at < made->count; at++)
            made->elements[at] = one_in(rarity) ? (unsigned char)random_between(1, 255) : 0;
        return made;
    }
    array *choices = new_array(dtype, OW_INTS(32));
    for (int64_t at = 0; at < choices->count; at++)
        set_number(choices, at, (number){at % 7 - 3, random_between(-3, 3)});
    for (int64_t at = 0; at < made->count; at++)
        copy_element(made, at, choices, random_below(choices->count));
    if (kind == SPECIALS && kind_of(dtype) == REAL && made->count > 0)
        set_number(made, random_below(made->count),
                   real_number(ONE_OF(double, NAN, INFINITY, -INFINITY)));
    return made;
}

/* Mostly in a layout that is read directly, and that a BLAS takes. */
static array *operand(ow_dtype dtype, ow_ints shape, data_kind kind, int64_t depth) {
    array *made = filled(dtype, shape, kind, depth);
    return one_in(3) ? in_any_layout(made)
                     : laid_out(made, ONE_OF(layout_kind, CONTIGUOUS, TRANSPOSED, SLICED));
}

static int64_t any_size(int64_t most) { return one_in(25) ? 0 : random_between(1, most); }

/* Tiny, thin either way round, or packed. */
static sizes any_sizes(void) {
    switch (random_below(4)) {
    case 0: return (sizes){any_size(5), any_size(5), any_size(5)};
    case 1: return (sizes){any_size(4), any_size(40), any_size(40)};
    case 2: return (sizes){any_size(40), any_size(4), any_size(40)};
    default: return (sizes){any_size(20), any_size(36), any_size(20)};
    }
}

static void try_mm_of(ow_dtype dtype, sizes s, layout_kind left, layout_kind right) {
    try_mm(laid_out(filled(dtype, OW_INTS(s.rows, s.depth), WHOLE, s.depth), left),
           laid_out(filled(dtype, OW_INTS(s.depth, s.columns), WHOLE, s.depth), right));
}

/* Each passes one of the kernels' blocks, for every compute type. */
static void each_regime(ow_dtype dtype) {
    static const sizes regimes[] = {
        {7, 19, 530},  /* packed: the depth */
        {8, 270, 9},   /* the columns */
        {53, 17, 11},  /* a band of rows */
        {13, 32, 300}, /* sums in the result, with the right matrix packed and in place */
        {8, 48, 5},    /* a last panel of one vector */
        {6, 110, 5},   /* and of two, and then one */
        {3, 70, 7},    /* dot products too short for the thin way */
        {2, 5, 2051},  /* thin: the depth, whose last piece is less than a vector */
        {2, 20, 2100}, /* the same, in rows long enough for vectors */
        {3, 2100, 5},  /* the columns */
        {1, 1, 4200},  /* one dot product */
        {17, 17, 260}, /* too many rows for dots: packed, while the next block is fetched */
        {7, 17, 70},   /* dots: strips of each height, and a partial vector */
    };
    for (int64_t i = 0; i < COUNT_OF(regimes) && rounds(1); i++) {
        const bool is_left_turned = one_in(2);
        try_mm_of(dtype, regimes[i], is_left_turned ? TRANSPOSED : CONTIGUOUS, CONTIGUOUS);
        try_mm_of(dtype, regimes[i], is_left_turned ? CONTIGUOUS : TRANSPOSED, TRANSPOSED);
    }
}

static array *scaled(array *a, long double factor) {
    for (int64_t at = 0; at < a->count; at++)
        set_number(a, at, real_number(number_at(a, at).real * factor));
    return a;
}

/* An instruction for pairs of bfloat16 would take either matrix for zeros. */
static void try_subnormal_factors(ow_dtype dtype) {
    for (int is_left = 0; is_left < 2; is_left++)
        try_mm(scaled(filled(dtype, OW_INTS(7, 9), WHOLE, 9), is_left ? 0x1p-130L : 0x1p100L),
               scaled(filled(dtype, OW_INTS(9, 20), WHOLE, 9), is_left ? 0x1p100L : 0x1p-130L));
}

/* The division into tiles is the same for all dtypes of a compute type, and costly to check. */
static bool is_divided_among_threads(ow_dtype dtype) {
    return checked_device().type == OW_DEVICE_CPU && rounds(1) &&
           (size_of(dtype) >= 4 || dtype == OW_BFLOAT16 || dtype == OW_BOOL);
}

void mm_samples(ow_dtype dtype) {
    for (int i = 0; i < 1 + rounds(30); i++) {
        const sizes s = any_sizes();
        const data_kind kind = any_data_kind();
        try_mm(operand(dtype, OW_INTS(s.rows, s.depth), kind, s.depth),
               operand(dtype, OW_INTS(s.depth, s.columns), kind, s.depth));
    }
    each_regime(dtype);
    if (dtype == OW_BFLOAT16)
        try_subnormal_factors(dtype);
    if (is_divided_among_threads(dtype)) {
        try_mm_of(dtype, (sizes){70, 45, 270}, CONTIGUOUS, SLICED);
        try_mm_of(dtype, (sizes){1100, 5, 4}, CONTIGUOUS, CONTIGUOUS);
        try_mm_of(dtype, (sizes){4, 200, 270}, CONTIGUOUS, one_in(2) ? CONTIGUOUS : TRANSPOSED);
    }
    try_mm(new_array(dtype, OW_INTS(20, 0)), new_array(dtype, OW_INTS(0, 30)));
    try_mm(new_array(dtype, OW_INTS(2, 0)), new_array(dtype, OW_INTS(0, 300)));
    try_mm(new_array(dtype, OW_INTS(2, 3)), new_array(dtype, OW_INTS(2, 3)));
    try_mm(new_array(dtype, OW_INTS(3)), new_array(dtype, OW_INTS(3, 3)));
    try_mm(new_array(dtype, OW_INTS(3, 3)), new_array(dtype, OW_INTS(1, 3, 3)));
    try_mm(new_array(dtype, OW_INTS(3, 3)), new_array(any_dtype(), OW_INTS(3, 3)));
}

static void try_batch(ow_dtype dtype, int64_t count, sizes s) {
    const data_kind kind = any_data_kind();
    try_bmm(operand(dtype, OW_INTS(count, s.rows, s.depth), kind, s.depth),
            operand(dtype, OW_INTS(count, s.depth, s.columns), kind, s.depth));
}

void bmm_samples(ow_dtype dtype) {
    for (int i = 0; i < 1 + rounds(12); i++)
        try_batch(dtype, any_size(3), any_sizes());
    if (is_divided_among_threads(dtype))
        try_batch(dtype, one_in(2) ? 3 : 5, (sizes){48, 50, 60});
    if (is_divided_among_threads(dtype)) /* slabs of the depth */
        try_batch(dtype, 2, (sizes){1, 2, 25000});
    if (dtype == OW_INT32 && rounds(1)) /* more than a grid's blocks, under the shim */
        try_batch(dtype, 150, (sizes){2, 3, 2});
    try_bmm(new_array(dtype, OW_INTS(1, 2, 2)), new_array(dtype, OW_INTS(2, 2, 2)));
    try_bmm(new_array(dtype, OW_INTS(2, 2, 3)), new_array(dtype, OW_INTS(2, 2, 3)));
    try_bmm(new_array(dtype, OW_INTS(2, 2)), new_array(dtype, OW_INTS(2, 2, 2)));
    try_bmm(new_array(dtype, OW_INTS(2, 2, 2)), new_array(dtype, OW_INTS(2, 2)));
}

static ow_scalar any_scale(ow_dtype dtype) {
    if (is_integer(dtype) && one_in(4))
        return any_scalar(dtype);
    if (one_in(kind_of(dtype) == COMPLEX ? 3 : 30))
        return ow_complex(2, -1);
    return ONE_OF(ow_scalar, ow_int(1), ow_int(1), ow_int(0), ow_int(3), ow_int(-1), ow_bool(true),
                  ow_float(0.3), ow_float(-0.0));
}

static void try_addmm_of(ow_dtype dtype, sizes s, data_kind kind, ow_scalar beta, ow_scalar alpha) {
    try_addmm(operand(dtype, any_shape_within(OW_INTS(s.rows, s.columns)), kind, 1),
              operand(dtype, OW_INTS(s.rows, s.depth), kind, s.depth),
              operand(dtype, OW_INTS(s.depth, s.columns), kind, s.depth), beta, alpha);
}

static void try_addend(ow_dtype dtype, array *self) {
    try_addmm(self, new_array(dtype, OW_INTS(2, 3)), new_array(dtype, OW_INTS(3, 2)), ow_int(0),
              ow_int(1));
}

void addmm_samples(ow_dtype dtype) {
    const ow_scalar one = ow_int(1), zero = ow_int(0);
    try_addmm_of(dtype, (sizes){2, 300, 3}, WHOLE, one, one);
    if (is_divided_among_threads(dtype)) /* slabs of the depth */
        try_addmm_of(dtype, (sizes){5, 6, 16500}, WHOLE, ow_int(2), ow_int(3));
    for (int i = 0; i < rounds(30); i++)
        try_addmm_of(dtype, any_sizes(), any_data_kind(), any_scale(dtype), any_scale(dtype));
    try_addmm_of(dtype, (sizes){9, 9, 9}, SPECIALS, zero, one);
    try_addmm_of(dtype, (sizes){9, 19, 9}, SPECIALS, one, zero);
    try_addmm_of(dtype, (sizes){2, 2, 0}, WHOLE, one, ow_float(INFINITY));
    if (size_of(dtype) <= 4)
        try_addmm_of(dtype, (sizes){2, 2, 2}, WHOLE, ow_float(1e300), one);
    try_addend(dtype, new_array(dtype, OW_INTS(3)));
    try_addend(dtype, new_array(dtype, OW_INTS(1, 2, 2)));
    try_addmm(new_array(dtype, OW_INTS()), new_array(dtype, OW_INTS(2)),
              new_array(dtype, OW_INTS(2, 2)), one, one);
    try_addmm(new_array(dtype, OW_INTS()), new_array(OW_INT8, OW_INTS(2, 2)),
              new_array(OW_INT8, OW_INTS(2, 2)), one, one);
}

static ow_ints joined(ow_ints first, ow_ints second) {
    ow_ints both;
    int64_t *items = new_ints(first.size + second.size, &both);
    for (size_t d = 0; d < both.size; d++)
        items[d] = d < first.size ? first.data[d] : second.data[d - first.size];
    return both;
}

static sizes any_small_sizes(void) { return (sizes){any_size(7), any_size(9), any_size(9)}; }

void matmul_samples(ow_dtype dtype) {
    for (int i = 0; i < 1 + rounds(30); i++) {
        const ow_ints batch = any_shape(0, 3, 3);
        const sizes s = any_small_sizes();
        const data_kind kind = any_data_kind();
        const ow_ints left = joined(any_shape_within(batch), OW_INTS(s.rows, s.depth));
        const ow_ints right = joined(any_shape_within(batch), OW_INTS(s.depth, s.columns));
        try_matmul(operand(dtype, one_in(4) ? OW_INTS(s.depth) : left, kind, s.depth),
                   operand(dtype, one_in(4) ? OW_INTS(s.depth) : right, kind, s.depth));
    }
    try_matmul(new_array(dtype, OW_INTS()), new_array(dtype, OW_INTS(1)));
    try_matmul(new_array(dtype, OW_INTS(1)), new_array(dtype, OW_INTS()));
    try_matmul(new_array(dtype, OW_INTS(3)), new_array(dtype, OW_INTS(1)));
    try_matmul(new_array(dtype, OW_INTS(2, 1, 1)), new_array(dtype, OW_INTS(3, 1, 1)));
}

/* As a model has them: each row of the weight is adjacent. Both sides of each kernel's limits. */
static const sizes layers[] = {{1, 18, 72}, {3, 17, 67}, {16, 16, 64}, {33, 35, 24}, {2, 16, 4104}};

static int64_t layer_count(void) { return rounds(1) ? COUNT_OF(layers) - !is_full_pass() : 0; }

static void try_narrow_weight(ow_dtype narrow, sizes s, bool has_any_layout) {
    const data_kind kind = any_data_kind();
    array *input = filled(OW_FLOAT32, OW_INTS(s.rows, s.depth), kind, s.depth);
    array *weight = filled(narrow, OW_INTS(s.columns, s.depth), kind, s.depth);
    array *bias = operand(one_in(2) ? narrow : OW_FLOAT32, OW_INTS(s.columns), kind, 1);
    try_linear(has_any_layout ? in_any_layout(input) : input,
               has_any_layout ? in_any_layout(weight) : weight, one_in(3) ? NULL : bias);
}

static void try_narrow_weights(void) {
    const ow_dtype narrow[] = {OW_BFLOAT16, OW_FLOAT16, OW_FLOAT8_E4M3FN};
    for (int64_t i = 0; i < layer_count() * COUNT_OF(narrow); i++)
        try_narrow_weight(narrow[i % COUNT_OF(narrow)], layers[i / COUNT_OF(narrow)], false);
    for (int i = 0; i < rounds(20); i++)
        try_narrow_weight(narrow[i % COUNT_OF(narrow)], any_sizes(), true);
}

void linear_samples(ow_dtype dtype) {
    for (int i = 0; i < 1 + rounds(25); i++) {
        const ow_ints batch = any_shape(0, 3, 4);
        const sizes s = any_small_sizes();
        const data_kind kind = any_data_kind();
        const ow_ints features = one_in(5) ? OW_INTS() : OW_INTS(s.columns);
        const ow_ints bias = one_in(2) ? features : any_shape_within(joined(batch, features));
        try_linear(operand(dtype, joined(batch, OW_INTS(s.depth)), kind, s.depth),
                   operand(dtype, joined(features, OW_INTS(s.depth)), kind, s.depth),
                   one_in(3) ? NULL : operand(dtype, bias, kind, 1));
    }
    if (dtype == OW_FLOAT32)
        try_narrow_weights();
    try_linear(new_array(dtype, OW_INTS(2)), new_array(any_dtype(), OW_INTS(3, 2)), NULL);
    try_linear(new_array(dtype, OW_INTS()), new_array(dtype, OW_INTS(1, 1)), NULL);
    try_linear(new_array(dtype, OW_INTS(2)), new_array(dtype, OW_INTS(2, 2, 2)), NULL);
    try_linear(new_array(dtype, OW_INTS(2)), new_array(dtype, OW_INTS(2, 3)), NULL);
    try_linear(new_array(dtype, OW_INTS(2)), new_array(dtype, OW_INTS(3, 2)),
               new_array(dtype, OW_INTS(2)));
    try_linear(new_array(dtype, OW_INTS(2)), new_array(dtype, OW_INTS(3, 2)),
               new_array(any_dtype(), OW_INTS(3)));
}

static void try_int_mm_of(ow_dtype dtype, sizes s, layout_kind left, layout_kind right) {
    try_int_mm(laid_out(filled(dtype, OW_INTS(s.rows, s.depth), WHOLE, 1), left),
               laid_out(filled(OW_INT8, OW_INTS(s.depth, s.columns), WHOLE, 1), right));
}

void int_mm_samples(ow_dtype dtype) {
    for (int i = 0; i < 1 + rounds(25); i++) {
        const sizes s = any_sizes();
        try_int_mm(operand(dtype, OW_INTS(s.rows, s.depth), WHOLE, 1),
                   operand(OW_INT8, OW_INTS(s.depth, s.columns), WHOLE, 1));
    }
    for (int64_t i = 0; i < layer_count(); i++)
        try_int_mm_of(dtype, layers[i], CONTIGUOUS, TRANSPOSED);
    for (int i = 0; i < 2 && rounds(1); i++) /* two blocks of quads, and a panel and a part */
        try_int_mm_of(dtype, (sizes){i ? 17 : 5, 65, 1027}, i ? CONTIGUOUS : TRANSPOSED,
                      i ? TRANSPOSED : CONTIGUOUS);
    if (is_full_pass() && rounds(1)) /* two pieces of dots */
        try_int_mm_of(dtype, (sizes){1, 16, 8200}, CONTIGUOUS, TRANSPOSED);
    try_int_mm(new_array(dtype, OW_INTS(2, 3)), new_array(OW_INT8, OW_INTS(2, 3)));
    try_int_mm(new_array(dtype, OW_INTS(3)), new_array(OW_INT8, OW_INTS(3, 3)));
    try_int_mm(new_array(dtype, OW_INTS(3, 3)), new_array(OW_UINT8, OW_INTS(3, 3)));
}

static void try_scaled(ow_dtype dtype, sizes s, bool has_any_layout) {
    const data_kind kind = one_in(3) ? INEXACT : WHOLE;
    array *self = filled(dtype, OW_INTS(s.rows, s.depth), kind, 1);
    array *weight = filled(OW_INT8, OW_INTS(s.columns, s.depth), kind, 1);
    try_weight_int8pack_mm(has_any_layout ? in_any_layout(self) : self,
                           has_any_layout ? in_any_layout(weight) : weight,
                           scaled(operand(dtype, OW_INTS(s.columns), kind, 1), 0x1p-5L));
}

static void try_scales(ow_dtype dtype, array *weight, array *scales) {
    try_weight_int8pack_mm(new_array(dtype, OW_INTS(2, 3)), weight, scales);
}

void weight_int8pack_mm_samples(ow_dtype dtype) {
    for (int i = 0; i < 1 + rounds(15); i++)
        try_scaled(dtype, any_sizes(), true);
    for (int64_t i = 0; i < layer_count(); i++)
        try_scaled(dtype, layers[i], false);
    try_scales(dtype, new_array(OW_INT8, OW_INTS(4, 2)), new_array(dtype, OW_INTS(4)));
    try_scales(dtype, new_array(OW_INT8, OW_INTS(4, 3)), new_array(dtype, OW_INTS(1)));
    try_scales(dtype, new_array(OW_INT8, OW_INTS(4, 3)), new_array(any_dtype(), OW_INTS(4)));
    try_scales(dtype, new_array(dtype, OW_INTS(4, 3)), new_array(dtype, OW_INTS(4)));
}
