#include <math.h>

#include "attention_reference.h"

typedef struct sizes {
    int64_t key_heads, group, queries, keys, depth, width;
} sizes;

typedef struct sample {
    array *query, *key, *value, *mask, *seed;
    double dropout_p;
    bool is_causal;
    const double *scale;
} sample;

static ow_ints joined(ow_ints first, ow_ints second) {
    ow_ints both;
    int64_t *items = new_ints(first.size + second.size, &both);
    for (size_t d = 0; d < both.size; d++)
        items[d] = d < first.size ? first.data[d] : second.data[d - first.size];
    return both;
}

/* Mostly in a layout that is read directly. */
static array *in_usual_layout(array *a) {
    return one_in(3) ? in_any_layout(a) : laid_out(a, one_in(3) ? SLICED : CONTIGUOUS);
}

/* Small enough that no one key takes all of the weight. */
static array *matrices(ow_dtype dtype, ow_ints batch, int64_t rows, int64_t columns) {
    array *made = new_array(dtype, joined(batch, OW_INTS(rows, columns)));
    array *choices = new_array(dtype, OW_INTS(64));
    for (int64_t at = 0; at < choices->count; at++)
        set_number(choices, at, real_number(random_between(-3000, 3000) / 1999.0L));
    for (int64_t at = 0; at < made->count; at++)
        copy_element(made, at, choices, random_below(choices->count));
    return in_usual_layout(made);
}

/* It hides keys here and there, and often a run that is long enough to cover rows and blocks. */
static array *any_mask(ow_dtype dtype, ow_ints scores) {
    array *made = new_array(ONE_OF(ow_dtype, OW_BOOL, OW_BOOL, OW_FLOAT32, dtype, dtype),
                            one_in(2) ? scores : any_shape_within(scores));
    const int64_t start = one_in(2) ? 0 : random_below(made->count);
    const int64_t end = start + random_below(made->count);
    const long double hidden = format_of(made->dtype)->lacks_infinity ? -16 : -INFINITY;
    for (int64_t at = 0; at < made->count; at++) {
        const bool is_hidden = (at >= start && at < end) || one_in(4);
        if (made->dtype == OW_BOOL)
            made->elements[at] = is_hidden ? 0 : (unsigned char)random_between(1, 255);
        else
            set_number(made, at, real_number(is_hidden ? hidden : random_between(-8, 8) / 4.0L));
    }
    return in_usual_layout(made);
}

static sample any_sample(ow_dtype dtype, ow_ints batch, sizes s) {
    static const double scales[] = {0.25, -0.125, 0};
    const bool has_heads = batch.size > 0 || s.key_heads * s.group != 1 || one_in(2);
    const ow_ints shared = has_heads ? joined(batch, OW_INTS(s.key_heads)) : batch;
    const ow_ints own = has_heads ? joined(batch, OW_INTS(s.key_heads * s.group)) : batch;
    return (sample){
        .query = matrices(dtype, own, s.queries, s.depth),
        .key = matrices(dtype, shared, s.keys, s.depth),
        .value = matrices(dtype, shared, s.keys, s.width),
        .mask = one_in(2) ? NULL : any_mask(dtype, joined(own, OW_INTS(s.queries, s.keys))),
        .seed = in_any_layout(patterned(one_in(2) ? OW_INT64 : OW_UINT64, OW_INTS(), ANY_BITS)),
        .dropout_p = one_in(3) ? ONE_OF(double, 0.1, 0.5, 0.5, 1) : 0,
        .is_causal = one_in(3),
        .scale = one_in(3) ? &scales[random_below(COUNT_OF(scales))] : NULL,
    };
}

static int64_t any_size(int64_t most) { return one_in(30) ? 0 : random_between(1, most); }

static sizes any_sizes(void) {
    const int64_t depth = one_in(3) ? 16 : random_between(1, 20);
    return (sizes){any_size(2),  any_size(3), one_in(3) ? 1 : any_size(12),
                   any_size(20), depth,       one_in(2) ? depth : any_size(20)};
}

static const sizes REGIMES[] = {
    {1, 3, 1, 101, 16, 16}, /* grouped heads become queries, which read whole vectors in place */
    {1, 1, 2, 530, 8, 8},   /* CUDA splits the keys */
    {1, 9, 1, 20, 5, 3},    /* too many heads for dot products */
    {1, 1, 70, 99, 8, 8},   /* a second panel, tile and block */
    {1, 1, 10, 9, 70, 136}, /* a second tile of the depth, and slab of the result */
    {1, 2, 3, 66, 264, 8},  /* CUDA cannot keep a block's own rows */
};

typedef void attempt(sample s);

/* Under the shim, each block of threads is costly. */
static void each_sample(ow_dtype dtype, attempt *try_one) {
    const bool is_on_cpu = checked_device().type == OW_DEVICE_CPU;
    for (int i = 0; i < 1 + rounds(is_on_cpu ? 24 : 6); i++)
        try_one(any_sample(dtype, any_shape(0, is_on_cpu ? 2 : 1, 2), any_sizes()));
    for (int64_t i = 0; i < COUNT_OF(REGIMES) && rounds(1) && size_of(dtype) > 1; i++) {
        sample s = any_sample(dtype, OW_INTS(), REGIMES[i]);
        s.is_causal = REGIMES[i].queries > 64 && one_in(2);
        try_one(s);
    }
    if (is_on_cpu && is_full_pass() && rounds(1) && size_of(dtype) > 1) { /* for threads */
        try_one(any_sample(dtype, OW_INTS(), (sizes){2, 1, 270, 110, 4, 4}));
        try_one(any_sample(dtype, OW_INTS(), (sizes){1, 2, 1, 1500, 32, 32}));
    }
}

static sample plain_sample(ow_dtype dtype) {
    return (sample){.query = matrices(dtype, OW_INTS(1, 2), 3, 4),
                    .key = matrices(dtype, OW_INTS(1, 2), 5, 4),
                    .value = matrices(dtype, OW_INTS(1, 2), 5, 4)};
}

static void each_mistake(ow_dtype dtype, attempt *try_one) {
    for (int mistake = 0; mistake < 10; mistake++) {
        sample s = plain_sample(dtype);
        switch (mistake) {
        case 0: s.key = new_array(OW_INT8, shape_of(s.key)); break;
        case 1: s.value = new_array(dtype, OW_INTS(4)); break;
        case 2: s.key = new_array(dtype, OW_INTS(1, 2, 5, 3)); break;
        case 3: s.value = new_array(dtype, OW_INTS(1, 2, 6, 4)); break;
        case 4: s.query = new_array(dtype, OW_INTS(1, 3, 3, 4)); break;
        case 5: s.mask = new_array(OW_UINT8, OW_INTS(3, 5)); break;
        case 6: s.mask = new_array(OW_BOOL, OW_INTS(2, 1, 3, 5)); break;
        case 7: s.dropout_p = ONE_OF(double, -0.5, 1.5, NAN); break;
        case 8: s.dropout_p = 0.5; break; /* with no seed */
        default:
            s.seed = one_in(2) ? new_array(OW_INT64, OW_INTS(2)) : new_array(OW_INT32, OW_INTS());
        }
        try_one(s);
    }
}

static void attempt_grouped(sample s) {
    any_generator();
    try_attention(s.query, s.key, s.value, s.mask, s.dropout_p, s.is_causal, s.scale, true);
}

static void try_broadcasting(ow_dtype dtype) {
    const ow_ints batch = any_shape(0, 3, 2);
    const sizes s = any_sizes();
    const int64_t depth = one_in(6) ? 0 : s.depth;
    try_attention(matrices(dtype, any_shape_within(batch), s.queries, depth),
                  matrices(dtype, any_shape_within(batch), s.keys, depth),
                  matrices(dtype, any_shape_within(batch), s.keys, s.width),
                  one_in(2) ? NULL : any_mask(dtype, OW_INTS(s.queries, s.keys)), 0, one_in(3),
                  NULL, false);
}

/* A NaN in a key spoils the queries that see it, and no others. */
static void try_nan_key(ow_dtype dtype, int64_t queries) {
    array *key = laid_out(matrices(dtype, OW_INTS(), queries, 4), CONTIGUOUS);
    set_number(key, key->count - 1, real_number(NAN));
    try_attention(matrices(dtype, OW_INTS(), queries, 4), key,
                  matrices(dtype, OW_INTS(), queries, 4), NULL, 0, true, NULL, false);
}

void attention_samples(ow_dtype dtype) {
    each_sample(dtype, attempt_grouped);
    for (int i = 0; i < rounds(6); i++)
        try_broadcasting(dtype);
    for (int64_t queries = 1; queries <= 2; queries++) /* key and value have groups of their own */
        try_attention(matrices(dtype, OW_INTS(4), queries, 4), matrices(dtype, OW_INTS(2), 5, 4),
                      matrices(dtype, OW_INTS(1), 5, 4), NULL, 0, false, NULL, true);
    try_nan_key(dtype, 2);
    try_nan_key(dtype, 11);
    each_mistake(dtype, attempt_grouped);
    const sample s = plain_sample(dtype);
    try_attention(new_array(dtype, OW_INTS(1, 4, 3, 4)), s.key, s.value, NULL, 0, false, NULL,
                  false);
}

static void attempt_forward(sample s) {
    try_attention_forward(s.query, s.key, s.value, s.mask, s.dropout_p, s.is_causal, s.scale,
                          s.seed);
}

void attention_forward_samples(ow_dtype dtype) {
    each_sample(dtype, attempt_forward);
    each_mistake(dtype, attempt_forward);
}

/* What a backward takes beside the sample. Where the forward fails, anything will do. */
typedef struct saved {
    array *grad_out, *output, *logsumexp;
} saved;

static saved run_forward(sample s) {
    const attention_forward_args args = {s.query,     s.key,       s.value, s.mask,
                                         s.dropout_p, s.is_causal, s.scale, s.seed};
    result results[2];
    if (attention_forward_reference(&args, results) != OW_OK)
        return (saved){copy_of(s.query), copy_of(s.query), copy_of(s.query)};
    const array *output = results[0].tensor;
    const ow_ints batch = {output->shape, (size_t)output->ndim - 2};
    return (saved){
        matrices(output->dtype, batch, output->shape[batch.size], output->shape[batch.size + 1]),
        in_writable_layout(results[0].tensor), in_writable_layout(results[1].tensor)};
}

static void try_backward(sample s, saved kept, bool mask_requires_grad) {
    try_attention_backward(kept.grad_out, s.query, s.key, s.value, kept.output, kept.logsumexp,
                           s.mask, s.dropout_p, s.is_causal, s.scale, s.seed, mask_requires_grad);
}

static void attempt_backward(sample s) {
    try_backward(s, run_forward(s), s.mask && s.mask->dtype != OW_BOOL && !one_in(3));
}

void attention_backward_samples(ow_dtype dtype) {
    each_sample(dtype, attempt_backward);
    each_mistake(dtype, attempt_backward);
    for (int mistake = 0; mistake < 4; mistake++) {
        const sample s = plain_sample(dtype);
        saved kept = run_forward(s);
        if (mistake == 0)
            kept.grad_out = new_array(dtype, OW_INTS(1, 2, 3, 5));
        if (mistake == 1)
            kept.output = new_array(OW_INT8, shape_of(kept.output));
        if (mistake == 2)
            kept.logsumexp = new_array(OW_FLOAT16, shape_of(kept.logsumexp));
        try_backward(s, kept, mistake == 3);
    }
}

static void each_flash_sample(ow_dtype dtype, attempt *try_one) {
    for (int i = 0; i < 1 + rounds(4); i++) {
        sizes chosen = any_sizes();
        chosen.width = chosen.depth;
        sample s = any_sample(dtype, OW_INTS(random_between(1, 2)), chosen);
        s.dropout_p = 0;
        try_one(s);
    }
    try_one(any_sample(dtype, OW_INTS(), (sizes){2, 1, 2, 2, 2, 2}));
    try_one(any_sample(dtype, OW_INTS(1), (sizes){1, 1, 2, 2, 2, 3}));
    sample s = plain_sample(dtype);
    s.dropout_p = 0.5;
    try_one(s);
}

static void attempt_flash(sample s) {
    try_flash_attention(s.query, s.key, s.value, s.dropout_p, s.is_causal, s.mask, s.scale);
}

static void attempt_flash_backward(sample s) {
    const saved kept = run_forward(s);
    try_flash_attention_backward(kept.grad_out, s.query, s.key, s.value, kept.output,
                                 kept.logsumexp, s.dropout_p, s.is_causal, s.mask, s.scale);
}

void flash_attention_samples(ow_dtype dtype) { each_flash_sample(dtype, attempt_flash); }

void flash_attention_backward_samples(ow_dtype dtype) {
    each_flash_sample(dtype, attempt_flash_backward);
}
