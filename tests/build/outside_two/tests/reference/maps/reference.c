#include <math.h>

#include "maps_reference.h"

static long double softsign(const long double *inputs) {
    return inputs[0] / (1 + fabsl(inputs[0]));
}

const ow_pointwise_reference softsign_reference = {.real = softsign, .ulps = 2};

static long double blend(const long double *inputs) {
    if (inputs[2] == 0)
        return inputs[0];
    return inputs[1] > inputs[3] ? inputs[1] : inputs[3];
}

const ow_pointwise_reference blend_reference = {.real = blend};

static long double exceeds(const long double *inputs) { return inputs[0] > inputs[1]; }

const ow_pointwise_reference exceeds_reference = {.real = exceeds};

static void imag(const long double *real, const long double *imaginary, long double result[2]) {
    (void)real;
    result[0] = imaginary[0];
    result[1] = 0;
}

const ow_pointwise_reference imag_reference = {.complex_parts = imag};
