/* One spatial dimension of a pool or an upsampling: which inputs each output reads. Going backward,
 * it says which outputs read each input, so that a gradient is gathered and needs no atomics. */
#pragma once

#include <math.h>

#include "runtime/platform/helpers.h"

typedef enum owk_axis_rule {
    OWK_AXIS_SLIDING,  /* a kernel of one size, at even strides */
    OWK_AXIS_ADAPTIVE, /* equal shares of the input, rounded outward */
    OWK_AXIS_NEAREST,  /* the input at a coordinate */
    OWK_AXIS_LINEAR,   /* the inputs on either side of a coordinate */
} owk_axis_rule;

typedef struct owk_axis {
    owk_axis_rule rule;
    int64_t inputs, outputs; /* of the forward operator */
    bool is_backward, averages;

    int64_t kernel, stride, padding, dilation;
    bool counts_padding;

    /* An output's coordinate is scale * (output + centre) - shift, in float32 or in float64. */
    bool is_double;
    float centre, shift, scale32;
    double scale64;
    float outputs_per_input;
} owk_axis;

/* The positions start + k * step, for k below `count`. */
typedef struct owk_axis_window {
    int64_t start, count, step;
    int64_t divisor; /* this dimension's factor of an average's */
} owk_axis_window;

OWK_INLINE int64_t owk_axis_sources(const owk_axis *axis) {
    return axis->is_backward ? axis->outputs : axis->inputs;
}

OWK_INLINE int64_t owk_axis_targets(const owk_axis *axis) {
    return axis->is_backward ? axis->inputs : axis->outputs;
}

/* If not, every position of a window has the weight 1. */
OWK_INLINE bool owk_axis_has_weights(const owk_axis *axis) {
    return axis->rule == OWK_AXIS_LINEAR || (axis->is_backward && axis->averages);
}

/* These round as PyTorch's do. A NaN, from an infinite scale, gives 0. */
OWK_INLINE float owk_axis_coordinate32(const owk_axis *axis, int64_t output) {
    const float x = fmaf(axis->scale32, (float)output + axis->centre, -axis->shift);
    return x > 0 ? x : 0;
}

OWK_INLINE double owk_axis_coordinate64(const owk_axis *axis, int64_t output) {
    const double x = fma(axis->scale64, (double)output + axis->centre, -(double)axis->shift);
    return x > 0 ? x : 0;
}

/* The input that is nearest to an output, or for a linear one the lower of its two. */
OWK_INLINE int64_t owk_axis_source(const owk_axis *axis, int64_t output) {
    const int64_t last = axis->inputs - 1;
    const float half = axis->rule == OWK_AXIS_NEAREST ? axis->shift : 0;
    float x = owk_axis_coordinate32(axis, output) + half;
    if (axis->is_double) {
        const double wide = owk_axis_coordinate64(axis, output) + half;
        if (axis->rule == OWK_AXIS_LINEAR)
            return wide < (double)last ? (int64_t)wide : last;
        x = (float)wide;
    }
    return x < 0x1p62F ? owk_min((int64_t)x, last) : last;
}

/* The first output whose source is `input` or a later one. It is found from a guess, by asking the
 * forward rule, so the two directions agree whatever the rounding. */
OWK_INLINE int64_t owk_axis_first_reader(const owk_axis *axis, int64_t input) {
    if (input <= 0 || input >= axis->inputs)
        return input <= 0 ? 0 : axis->outputs;
    const float guess = ((float)input + axis->shift) * axis->outputs_per_input;
    int64_t output = guess < 0x1p62F ? owk_min((int64_t)guess, axis->outputs) : axis->outputs;
    while (output > 0 && owk_axis_source(axis, output - 1) >= input)
        output--;
    while (output < axis->outputs && owk_axis_source(axis, output) < input)
        output++;
    return output;
}

OWK_INLINE owk_axis_window owk_axis_range(int64_t start, int64_t end) {
    const owk_axis_window window = {start, owk_max(end - start, 0), 1, 1};
    return window;
}

OWK_INLINE owk_axis_window owk_axis_share(int64_t part, int64_t parts, int64_t length) {
    return owk_axis_range(part * length / parts, ((part + 1) * length - 1) / parts + 1);
}

/* The window of a pool's output, without the padding. Only a dilated one can be empty. */
OWK_INLINE owk_axis_window owk_axis_pool_window(const owk_axis *axis, int64_t output) {
    if (axis->rule == OWK_AXIS_ADAPTIVE) {
        owk_axis_window window = owk_axis_share(output, axis->outputs, axis->inputs);
        window.divisor = axis->averages ? window.count : 1;
        return window;
    }
    const int64_t first = output * axis->stride - axis->padding, step = axis->dilation;
    if (step > 1) {
        const int64_t skipped = first < 0 ? owk_ceil_div(-first, step) : 0;
        const int64_t start = first + skipped * step;
        const int64_t room = owk_ceil_div(owk_max(axis->inputs - start, 0), step);
        const owk_axis_window window = {start, owk_min(axis->kernel - skipped, room), step, 1};
        return window;
    }
    const int64_t end = owk_min(first + axis->kernel, axis->inputs + axis->padding);
    owk_axis_window window = owk_axis_range(owk_max(first, 0), owk_min(end, axis->inputs));
    if (axis->averages)
        window.divisor = axis->counts_padding ? end - first : window.count;
    return window;
}

/* The outputs whose windows reach across an input. */
OWK_INLINE owk_axis_window owk_axis_pool_readers(const owk_axis *axis, int64_t input) {
    if (axis->rule == OWK_AXIS_ADAPTIVE)
        return owk_axis_share(input, axis->inputs, axis->outputs);
    const int64_t padded = input + axis->padding;
    const int64_t beyond = padded - (axis->kernel - 1) * axis->dilation;
    return owk_axis_range(beyond > 0 ? (beyond - 1) / axis->stride + 1 : 0,
                          owk_min(padded / axis->stride + 1, axis->outputs));
}

/* What one position of the result reads. At the last input, a linear window reads it twice. */
OWK_INLINE owk_axis_window owk_axis_window_at(const owk_axis *axis, int64_t target) {
    const bool is_linear = axis->rule == OWK_AXIS_LINEAR;
    if (!is_linear && axis->rule != OWK_AXIS_NEAREST)
        return axis->is_backward ? owk_axis_pool_readers(axis, target)
                                 : owk_axis_pool_window(axis, target);
    if (axis->is_backward)
        return owk_axis_range(owk_axis_first_reader(axis, target - is_linear),
                              owk_axis_first_reader(axis, target + 1));
    const int64_t source = owk_axis_source(axis, target);
    const owk_axis_window window = {source, 1 + is_linear, source + 1 < axis->inputs, 1};
    return window;
}
