#include <math.h>

#include "loss_reference.h"

/* The tensors of one call of an elementwise loss, of which it takes those that it has. */
typedef struct operands {
    array *self, *target, *weight, *factor;
    int64_t reduction;
    double threshold;
} operands;

typedef void attempt(operands of);

static array *moderate(ow_dtype dtype, ow_ints shape) { return patterned(dtype, shape, MODERATE); }

static array *probabilities(ow_dtype dtype, ow_ints shape) {
    array *made = new_array(dtype, shape);
    for (int64_t at = 0; at < made->count; at++) {
        const long double any = (long double)random_below(1 << 30) / (1 << 30);
        set_number(made, at,
                   real_number(one_in(8) ? ONE_OF(long double, 0, 1, 1e-42L, 1e-9L) : any));
    }
    return made;
}

static array *positive(ow_dtype dtype, ow_ints shape) {
    array *made = new_array(dtype, shape);
    for (int64_t at = 0; at < made->count; at++)
        set_number(made, at, real_number((long double)random_between(10, 30) / 20));
    return made;
}

typedef array *maker(ow_dtype dtype, ow_ints shape);

static operands plain_operands(ow_dtype dtype, ow_ints shape, maker *self, maker *target) {
    return (operands){self(dtype, shape),
                      target(dtype, shape),
                      one_in(2) ? NULL : positive(dtype, shape),
                      positive(dtype, one_in(2) ? OW_INTS() : shape),
                      random_below(3),
                      ONE_OF(double, 1, 0.3, 2.5)};
}

static void each_sample(ow_dtype dtype, maker *self, maker *target, attempt *try_one) {
    try_one(plain_operands(dtype, OW_INTS(2, 3), self, target));
    for (int i = 0; i < rounds(16); i++) {
        const ow_ints shape = any_shape(0, 4, 5);
        operands of = plain_operands(dtype, shape, self, target);
        /* These are the dtypes that leave the cell as it is. */
        const ow_dtype other =
            shape.size > 0 && one_in(5) ? (size_of(dtype) > 2 ? OW_BFLOAT16 : OW_UINT8) : dtype;
        of.self = in_any_layout(of.self);
        of.target = in_any_layout(target(other, one_in(3) ? any_shape_within(shape) : shape));
        of.weight =
            one_in(3)
                ? NULL
                : in_any_layout(positive(one_in(4) ? OW_FLOAT64 : dtype, any_shape_within(shape)));
        of.factor = in_any_layout(positive(dtype, any_shape_within(shape)));
        try_one(of);
    }
    for (int i = 0; i < rounds(3); i++) /* several blocks */
        try_one(plain_operands(dtype, OW_INTS(random_between(500, 1100)), self, target));
    for (int i = 0; i < rounds(size_of(dtype) >= 4); i++) /* several chunks, and threads */
        try_one(plain_operands(
            dtype, OW_INTS(checked_device().type == OW_DEVICE_CPU ? 22003 : 2203), self, target));

    operands of = plain_operands(dtype, OW_INTS(2, 3), self, target);
    of.target = target(dtype, OW_INTS(2));
    try_one(of);
    of = plain_operands(dtype, OW_INTS(3), self, target);
    of.self = self(dtype, OW_INTS(2, 1, 1));
    of.weight = NULL;
    of.factor = positive(dtype, OW_INTS());
    try_one(of);
    of = plain_operands(dtype, OW_INTS(3), self, target);
    of.reduction = ONE_OF(int64_t, -1, 3);
    try_one(of);
}

static void mse_on(operands of) { try_mse_loss(of.self, of.target, of.reduction); }

static void smooth_l1_on(operands of) {
    try_smooth_l1_loss(of.self, of.target, of.reduction, one_in(6) ? 0 : of.threshold);
}

static void huber_on(operands of) {
    try_huber_loss(of.self, of.target, of.reduction, of.threshold);
}
static void bce_on(operands of) { try_bce(of.self, of.target, of.weight, of.reduction); }

static void bce_with_logits_on(operands of) {
    try_bce_with_logits(of.self, of.target, of.weight, one_in(2) ? NULL : of.factor, of.reduction);
}

static void mse_backward_on(operands of) {
    try_mse_loss_backward(of.factor, of.self, of.target, of.reduction);
}

static void smooth_l1_backward_on(operands of) {
    try_smooth_l1_loss_backward(of.factor, of.self, of.target, of.reduction,
                                one_in(6) ? 0 : of.threshold);
}

static void huber_backward_on(operands of) {
    try_huber_loss_backward(of.factor, of.self, of.target, of.reduction, of.threshold);
}

static void bce_backward_on(operands of) {
    try_bce_backward(of.factor, of.self, of.target, of.weight, of.reduction);
}

void mse_loss_samples(ow_dtype dtype) { each_sample(dtype, moderate, moderate, mse_on); }

void smooth_l1_loss_samples(ow_dtype dtype) {
    each_sample(dtype, moderate, moderate, smooth_l1_on);
    try_smooth_l1_loss(moderate(dtype, OW_INTS(3)), moderate(dtype, OW_INTS(3)), 1, -1);
    array *largest =
        new_array(dtype, OW_INTS(40)); /* whose sum is out of range, but not their mean */
    for (int64_t at = 0; at < largest->count; at++)
        set_number(largest, at, real_number(greatest_of(dtype) / 2));
    try_smooth_l1_loss(largest, new_array(dtype, OW_INTS(1)), 1, 1);
}

void huber_loss_samples(ow_dtype dtype) {
    each_sample(dtype, moderate, moderate, huber_on);
    try_huber_loss(moderate(dtype, OW_INTS(3)), moderate(dtype, OW_INTS(3)), 1, 0);
}

void bce_samples(ow_dtype dtype) {
    each_sample(dtype, probabilities, probabilities, bce_on);
    for (int i = 0; i < 2; i++) {
        array *both[] = {probabilities(dtype, OW_INTS(600)), probabilities(dtype, OW_INTS(600))};
        set_number(both[i], random_below(600), real_number(ONE_OF(double, -0.5, 2, NAN)));
        try_bce(both[0], both[1], NULL, random_below(3));
    }
}

void bce_with_logits_samples(ow_dtype dtype) {
    each_sample(dtype, moderate, probabilities, bce_with_logits_on);
    try_bce_with_logits(array_of(dtype, OW_INTS(2), OW_FLOATS(400, -400)),
                        array_of(dtype, OW_INTS(2), OW_FLOATS(0, 1)), NULL, NULL, 0);
    try_bce_with_logits(moderate(dtype, OW_INTS(3)), probabilities(dtype, OW_INTS(3)),
                        new_array(OW_COMPLEX64, OW_INTS(3)), NULL, 0);
}

void mse_loss_backward_samples(ow_dtype dtype) {
    each_sample(dtype, moderate, moderate, mse_backward_on);
}
void smooth_l1_loss_backward_samples(ow_dtype dtype) {
    each_sample(dtype, moderate, moderate, smooth_l1_backward_on);
}
void huber_loss_backward_samples(ow_dtype dtype) {
    each_sample(dtype, moderate, moderate, huber_backward_on);
}

void bce_backward_samples(ow_dtype dtype) {
    each_sample(dtype, probabilities, probabilities, bce_backward_on);
}

/* The arguments of a likelihood, and those that its backward step has besides. */
typedef struct classified {
    array *self, *target, *weight, *dy, *total_weight;
    int64_t reduction, ignore_index;
} classified;

typedef void classifier(classified of);

static classified any_classified(ow_dtype dtype, ow_ints shape) {
    const int64_t classes = shape.data[shape.size > 1];
    const ow_ints items = shape.size == 4   ? OW_INTS(shape.data[0], shape.data[2], shape.data[3])
                          : shape.size == 2 ? OW_INTS(shape.data[0])
                          : one_in(2)       ? OW_INTS(1)
                                            : OW_INTS();
    const ow_dtype integers = ONE_OF(ow_dtype, OW_INT64, OW_INT64, OW_INT32, OW_UINT8);
    classified of = {in_any_layout(moderate(dtype, shape)),
                     new_array(integers, items),
                     one_in(2) ? NULL : in_any_layout(positive(dtype, OW_INTS(classes))),
                     NULL,
                     positive(dtype, OW_INTS()),
                     random_below(3),
                     ONE_OF(int64_t, 0, 1, integers == OW_UINT8 ? 255 : -100)};
    for (int64_t at = 0; at < of.target->count; at++)
        set_integer(of.target, at,
                    one_in(5) || classes == 0 ? of.ignore_index : random_below(classes));
    in_any_layout(of.target);
    of.dy = in_any_layout(moderate(dtype, of.reduction == 0 ? items : OW_INTS()));
    return of;
}

static void each_classified(ow_dtype dtype, bool is_of_images, classifier *try_one) {
    const ow_ints usual = is_of_images ? OW_INTS(2, 3, 2, 2) : OW_INTS(4, 3);
    try_one(any_classified(dtype, usual));
    for (int i = 0; i < rounds(16); i++)
        try_one(any_classified(dtype, is_of_images ? any_shape(4, 4, 4) : any_shape(1, 2, 9)));
    for (int i = 0; i < rounds(size_of(dtype) >= 4); i++) { /* several chunks, and threads */
        const int64_t rows = checked_device().type == OW_DEVICE_CPU ? 41 : 3;
        try_one(any_classified(dtype,
                               is_of_images ? OW_INTS(2, 2, rows, 101) : OW_INTS(rows * 202, 2)));
    }
    for (int fault = 0; fault < 7; fault++) {
        classified of = any_classified(dtype, usual);
        switch (fault) {
        case 0: set_integer(laid_out(of.target, CONTIGUOUS), 1, ONE_OF(int64_t, 3, -2)); break;
        case 1: of.target = new_array(OW_INT64, OW_INTS(5)); break;
        case 2: of.target = new_array(OW_BOOL, shape_of(of.target)); break;
        case 3: of.weight = positive(dtype, OW_INTS(2)); break;
        case 4: of.weight = new_array(OW_INT32, OW_INTS(3)); break;
        case 5: of.dy = moderate(dtype, OW_INTS(7)); break;
        default: of.self = moderate(dtype, OW_INTS(4, 3, 2)); break;
        }
        try_one(of);
    }
}

static void nll_on(classified of) {
    try_nll_loss(of.self, of.target, of.weight, of.reduction, of.ignore_index);
}
static void nll2d_on(classified of) {
    try_nll_loss2d(of.self, of.target, of.weight, of.reduction, of.ignore_index);
}

static void nll_backward_on(classified of) {
    try_nll_loss_backward(of.dy, of.self, of.target, of.weight, of.reduction, of.ignore_index,
                          of.total_weight);
}

static void nll2d_backward_on(classified of) {
    try_nll_loss2d_backward(of.dy, of.self, of.target, of.weight, of.reduction, of.ignore_index,
                            of.total_weight);
}

void nll_loss_samples(ow_dtype dtype) { each_classified(dtype, false, nll_on); }
void nll_loss2d_samples(ow_dtype dtype) { each_classified(dtype, true, nll2d_on); }
void nll_loss_backward_samples(ow_dtype dtype) { each_classified(dtype, false, nll_backward_on); }
void nll_loss2d_backward_samples(ow_dtype dtype) {
    each_classified(dtype, true, nll2d_backward_on);
}
