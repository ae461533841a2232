/* The textbook formulas, a row of scores at a time. They are in double, and the bounds of their
 * errors have room for that. */
#include <math.h>

#include "attention_reference.h"
#include "tests/reference/rules.h"

typedef struct problem {
    attention_forward_args args;
    int64_t shape[OW_MAX_DIMS]; /* of the output */
    int ndim;
    int64_t items, queries, keys, depth, width;
    const double *query, *key, *value, *mask;
    double scale, epsilon;
    ow_generator_state state;
} problem;

static int64_t size_back(const array *a, int back) {
    return back < a->ndim ? a->shape[a->ndim - 1 - back] : 1;
}

static ow_dtype compute_dtype(ow_dtype dtype) { return dtype == OW_FLOAT64 ? dtype : OW_FLOAT32; }

static double *doubles_of(const array *a) {
    double *values = allocate(a->count, sizeof *values);
    for (int64_t at = 0; at < a->count; at++)
        values[at] = (double)number_at(a, at).real;
    return values;
}

/* The output's shape, with another last size. */
static ow_ints shape_with(const problem *p, int64_t columns) {
    ow_ints shape;
    int64_t *sizes = new_ints((size_t)p->ndim, &shape);
    for (int d = 0; d < p->ndim; d++)
        sizes[d] = d < p->ndim - 1 ? p->shape[d] : columns;
    return shape;
}

/* Where the matrix of `a` that an item uses begins. */
static int64_t matrix_start(const problem *p, const array *a, int64_t item) {
    int64_t start = 0, stride = size_back(a, 0) * size_back(a, 1);
    for (int back = 2; back < p->ndim; back++) {
        const int64_t size = p->shape[p->ndim - 1 - back];
        start += item % size / (size / size_back(a, back)) * stride;
        stride *= size_back(a, back);
        item /= size;
    }
    return start;
}

static ow_status check_matrices(const attention_forward_args *args) {
    const array *query = args->query, *key = args->key, *value = args->value;
    if (key->dtype != query->dtype || value->dtype != query->dtype)
        return OW_ERROR_TYPE;
    if (query->ndim < 2 || key->ndim < 2 || value->ndim < 2 ||
        size_back(query, 0) != size_back(key, 0) || size_back(key, 1) != size_back(value, 1))
        return OW_ERROR_SHAPE;
    return args->dropout_p >= 0 && args->dropout_p <= 1 ? OW_OK : OW_ERROR_ARGUMENT;
}

static ow_status find_shape(problem *p, bool is_grouped) {
    const array *inputs[] = {p->args.query, p->args.key, p->args.value};
    for (int i = 0; i < 3; i++)
        p->ndim = inputs[i]->ndim > p->ndim ? inputs[i]->ndim : p->ndim;
    for (int back = 1; back < p->ndim; back++) {
        int64_t *size = &p->shape[p->ndim - 1 - back];
        *size = size_back(inputs[0], back);
        for (int i = 1; i < 3 && back > 1; i++) {
            const int64_t own = size_back(inputs[i], back);
            const bool is_group = is_grouped && back == 2;
            *size = *size == 1 && !is_group ? own : *size;
            if (own != *size && (is_group ? own == 0 || *size % own != 0 : own != 1))
                return OW_ERROR_SHAPE;
        }
    }
    p->items = product_of((ow_ints){p->shape, (size_t)p->ndim - 2});
    p->queries = size_back(inputs[0], 1);
    p->keys = size_back(inputs[1], 1);
    p->depth = size_back(inputs[1], 0);
    p->width = p->shape[p->ndim - 1] = size_back(inputs[2], 0);
    return OW_OK;
}

static ow_status pose(problem *p, bool is_grouped) {
    const array *query = p->args.query, *mask = p->args.attn_mask;
    ow_status status = check_matrices(&p->args);
    if (status != OW_OK || (status = find_shape(p, is_grouped)) != OW_OK)
        return status;
    if (mask) {
        if (mask->dtype != OW_BOOL && mask->dtype != OW_FLOAT32 && mask->dtype != query->dtype)
            return OW_ERROR_TYPE;
        const array *whole = broadcast(mask, shape_with(p, p->keys));
        if (!whole)
            return OW_ERROR_SHAPE;
        double *terms = doubles_of(whole);
        for (int64_t at = 0; at < whole->count && mask->dtype == OW_BOOL; at++)
            terms[at] = terms[at] != 0 ? 0 : -INFINITY;
        p->mask = terms;
    }
    p->query = doubles_of(query);
    p->key = doubles_of(p->args.key);
    p->value = doubles_of(p->args.value);
    p->scale = p->args.scale ? *p->args.scale : 1 / sqrt(fmax((double)p->depth, 1));
    p->epsilon = (double)last_place(compute_dtype(query->dtype), 1);
    return OW_OK;
}

static ow_status pose_fused(problem *p) {
    const array *query = p->args.query, *key = p->args.key, *value = p->args.value;
    const array *seed = p->args.seed;
    ow_status status = check_matrices(&p->args);
    if (status != OW_OK)
        return status;
    if (key->ndim != query->ndim || value->ndim != query->ndim || size_back(key, 0) == 0)
        return OW_ERROR_SHAPE;
    for (int back = 2; back < query->ndim; back++)
        if (size_back(key, back) != size_back(value, back) ||
            (back > 2 && size_back(key, back) != size_back(query, back)))
            return OW_ERROR_SHAPE;
    if ((status = pose(p, true)) != OW_OK)
        return status;
    if (!seed)
        return p->args.dropout_p > 0 ? OW_ERROR_ARGUMENT : OW_OK;
    if (seed->count != 1)
        return OW_ERROR_SHAPE;
    if (seed->dtype != OW_INT64 && seed->dtype != OW_UINT64)
        return OW_ERROR_TYPE;
    p->state.seed = load_bits(seed->elements, seed->dtype);
    return OW_OK;
}

/* What dropout multiplies a weight by. Its word is from ten rounds of Philox. */
static double dropout_factor(const problem *p, int64_t row, int64_t key) {
    if (p->args.dropout_p == 0)
        return 1;
    const uint64_t block = (uint64_t)(row * ((p->keys + 3) / 4) + key / 4);
    uint64_t words[] = {block & UINT32_MAX, block >> 32, p->state.offset & UINT32_MAX,
                        p->state.offset >> 32};
    for (uint64_t round = 0; round < 10; round++) {
        const uint64_t products[] = {words[2] * 0xcd9e8d57, words[0] * 0xd2511f53};
        const uint64_t keys[] = {p->state.seed + round * 0x9e3779b9,
                                 (p->state.seed >> 32) + round * 0xbb67ae85};
        for (int64_t i = 0; i < 2; i++) {
            words[2 * i] = (products[i] >> 32 ^ words[2 * i + 1] ^ keys[i]) & UINT32_MAX;
            words[2 * i + 1] = products[i] & UINT32_MAX;
        }
    }
    const bool is_dropped = (double)words[key % 4] < p->args.dropout_p * 0x1p32;
    return is_dropped ? 0 : 1 / (1 - p->args.dropout_p);
}

/* One query, with its keys and values. */
typedef struct row {
    int64_t query, keys, values; /* where each begins in its array */
    double *scores;
    double score_error; /* the most that one is off by */
} row;

static row score(const problem *p, int64_t index, double *scores) {
    const int64_t item = index / p->queries, query = index % p->queries;
    row r = {matrix_start(p, p->args.query, item) + query * p->depth,
             matrix_start(p, p->args.key, item), matrix_start(p, p->args.value, item), scores, 0};
    for (int64_t key = 0; key < p->keys; key++) {
        const double term = p->mask ? p->mask[index * p->keys + key] : 0;
        double sum = 0, size = 0;
        scores[key] = -INFINITY;
        if (term == -INFINITY || (p->args.is_causal && key > query))
            continue;
        for (int64_t k = 0; k < p->depth; k++) {
            const double product = p->query[r.query + k] * p->key[r.keys + key * p->depth + k];
            sum += product;
            size += fabs(product);
        }
        scores[key] = sum * p->scale + term;
        size = (2 + sqrt((double)p->depth)) * size * fabs(p->scale) + fabs(term);
        r.score_error = fmax(r.score_error, size * p->epsilon);
    }
    return r;
}

/* How far a weight may be off, relative to itself. Tensor cores take 16 bits of it or more. */
static double weight_error(const problem *p, const row *r) {
    const bool is_paired =
        checked_device().type == OW_DEVICE_CUDA && size_of(p->args.key->dtype) == 2;
    return 2 * r->score_error + (8 + sqrt((double)(p->keys + p->queries))) * p->epsilon +
           (is_paired ? 0x1p-16 : 0);
}

/* Sums, and the most that each is off by. */
typedef struct sums {
    double *values, *errors;
} sums;

static sums new_sums(int64_t count) {
    return (sums){allocate(count, sizeof(double)), allocate(count, sizeof(double))};
}

static void add_row(sums to, int64_t at, const double *from, int64_t count, double factor,
                    double error) {
    for (int64_t i = 0; i < count; i++) {
        to.values[at + i] += factor * from[i];
        to.errors[at + i] += error * fabs(from[i]);
    }
}

static result result_of(sums s, ow_dtype dtype, ow_ints shape) {
    result made = {new_array(dtype, shape), .ulps = 1};
    for (int64_t at = 0; at < made.tensor->count; at++) {
        set_number(made.tensor, at, real_number(s.values[at]));
        made.margin = fmax(made.margin, s.errors[at]);
    }
    return made;
}

static ow_ints shape_of_rows(const problem *p) {
    return (ow_ints){shape_with(p, 1).data, (size_t)p->ndim - 1};
}

/* Gives the output and the logsumexp. */
static void attend(const problem *p, result *results) {
    const int64_t rows = p->items * p->queries;
    const sums output = new_sums(rows * p->width), logsumexp = new_sums(rows);
    double *scores = allocate(p->keys, sizeof *scores);
    for (int64_t i = 0; i < rows; i++) {
        const row r = score(p, i, scores);
        double max = -INFINITY, total = 0;
        bool sees_a_key = false;
        for (int64_t key = 0; key < p->keys; key++) {
            max = fmax(max, scores[key]);
            sees_a_key |= scores[key] != -INFINITY;
        }
        if (!sees_a_key)
            continue;
        for (int64_t key = 0; key < p->keys; key++)
            total += scores[key] = exp(scores[key] - max);
        for (int64_t key = 0; key < p->keys; key++) {
            const double weight = scores[key] / total * dropout_factor(p, i, key);
            add_row(output, i * p->width, p->value + r.values + key * p->width, p->width, weight,
                    weight * weight_error(p, &r));
        }
        logsumexp.values[i] = max + log(total);
        logsumexp.errors[i] = weight_error(p, &r);
    }
    const ow_dtype dtype = p->args.query->dtype;
    results[0] = result_of(output, dtype, shape_with(p, p->width));
    results[1] = result_of(logsumexp, compute_dtype(dtype), shape_of_rows(p));
}

ow_status attention_reference(const attention_args *args, result *results) {
    problem p = {{args->query, args->key, args->value, args->attn_mask, args->dropout_p,
                  args->is_causal, args->scale, NULL},
                 .state = ow_generator_get_state(NULL)};
    result both[2];
    const ow_status status = pose(&p, args->enable_gqa);
    if (status != OW_OK)
        return status;
    attend(&p, both);
    results[0] = both[0];
    return OW_OK;
}

ow_status attention_forward_reference(const attention_forward_args *args, result *results) {
    problem p = {.args = *args};
    const ow_status status = pose_fused(&p);
    if (status == OW_OK)
        attend(&p, results);
    return status;
}

static void differentiate(const problem *p, const attention_backward_args *args, result *results) {
    const array *inputs[] = {args->query, args->key, args->value};
    const double *grad_out = doubles_of(args->grad_out), *output = doubles_of(args->output);
    const double *logsumexp = doubles_of(args->logsumexp);
    const sums grads[] = {new_sums(args->query->count), new_sums(args->key->count),
                          new_sums(args->value->count), new_sums(p->items * p->queries * p->keys)};
    /* A tensor core's float16 has no digits below this. */
    const double least = args->query->dtype == OW_FLOAT16 ? 0x1p-25 : 0;
    double *scores = allocate(p->keys, sizeof *scores);
    for (int64_t i = 0; i < p->items * p->queries; i++) {
        const row r = score(p, i, scores);
        const double *grad = grad_out + i * p->width;
        const double error =
            weight_error(p, &r) + (sqrt((double)p->width) + fabs(logsumexp[i])) * p->epsilon;
        for (int64_t key = 0; key < p->keys; key++) {
            const double weight = exp(scores[key] - logsumexp[i]), kept = dropout_factor(p, i, key);
            const int64_t key_at = r.keys + key * p->depth, value_at = r.values + key * p->width;
            double slope = 0, size = 0;
            for (int64_t k = 0; k < p->width; k++) {
                const double own = kept * p->value[value_at + k], mean = output[i * p->width + k];
                slope += weight * grad[k] * (own - mean);
                size += weight * fabs(grad[k]) * (fabs(own) + fabs(mean));
            }
            const double slip = (size * error + least) * fabs(p->scale);
            add_row(grads[0], r.query, p->key + key_at, p->depth, slope * p->scale, slip);
            add_row(grads[1], key_at, p->query + r.query, p->depth, slope * p->scale, slip);
            add_row(grads[2], value_at, grad, p->width, weight * kept,
                    weight * kept * error + least);
            add_row(grads[3], i * p->keys + key, &(double){1}, 1, slope, size * error);
        }
    }
    for (int i = 0; i < 3; i++)
        results[i] = result_of(grads[i], inputs[i]->dtype, shape_of(inputs[i]));
    results[3] = args->mask_requires_grad
                     ? result_of(grads[3], args->attn_mask->dtype, shape_with(p, p->keys))
                     : (result){.is_left_out = true};
}

ow_status attention_backward_reference(const attention_backward_args *args, result *results) {
    problem p = {.args = {args->query, args->key, args->value, args->attn_mask, args->dropout_p,
                          args->is_causal, args->scale, args->seed}};
    const ow_status status = pose_fused(&p);
    if (status != OW_OK)
        return status;
    const array *given[] = {args->grad_out, args->output, args->logsumexp};
    for (int i = 0; i < 3; i++) {
        if (!same_ints(shape_of(given[i]), i < 2 ? shape_with(&p, p.width) : shape_of_rows(&p)))
            return OW_ERROR_SHAPE;
        if (given[i]->dtype != (i < 2 ? args->query->dtype : compute_dtype(args->query->dtype)))
            return OW_ERROR_TYPE;
    }
    if (args->mask_requires_grad && (!args->attn_mask || args->attn_mask->dtype == OW_BOOL))
        return OW_ERROR_ARGUMENT;
    differentiate(&p, args, results);
    return OW_OK;
}

static ow_status check_flash(const array *query, const array *value, double dropout_p) {
    if (query->ndim != 4 || size_back(query, 0) != size_back(value, 0))
        return OW_ERROR_SHAPE;
    return dropout_p == 0 ? OW_OK : OW_ERROR_ARGUMENT;
}

static void expect_heads_within_rows(result *expected) {
    set_dense_strides(expected->tensor, (const int64_t[]){0, 2, 1, 3});
    expected->has_strides = true;
}

ow_status flash_attention_reference(const flash_attention_args *args, result *results) {
    const attention_forward_args forward = {args->query,     args->key, args->value,
                                            args->attn_mask, 0,         args->is_causal,
                                            args->scale,     NULL};
    ow_status status = check_flash(args->query, args->value, args->dropout_p);
    if (status == OW_OK && (status = attention_forward_reference(&forward, results)) == OW_OK)
        expect_heads_within_rows(&results[1]);
    return status;
}

ow_status flash_attention_backward_reference(const flash_attention_backward_args *args,
                                             result *results) {
    const attention_backward_args backward = {
        args->grad_out,  args->query, args->key,       args->value, args->output, args->logsumexp,
        args->attn_mask, 0,           args->is_causal, args->scale, NULL,         false};
    result all[4];
    ow_status status = check_flash(args->query, args->value, args->dropout_p);
    if (status != OW_OK || (status = attention_backward_reference(&backward, all)) != OW_OK)
        return status;
    for (int i = 0; i < 3; i++) {
        results[i] = all[i];
        expect_heads_within_rows(&results[i]);
    }
    return OW_OK;
}
