/* Measures the error of each transcendental operator against long double, and fails above its
 * bound. Unlike the operators' checks, it also holds the sign of each zero, and that a result
 * does not depend on its position. */
#include <float.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/harness/report.h"
#include "math_reference.h"

enum { BATCH = 4096, USAGE_ERROR = 2 };

static const char usage[] = "usage: opweave-accuracy [--cuda] [--stride NUMBER] [OPERATOR...]\n"
                            "With --stride 1, it tries every float32.\n";

typedef struct math_function {
    const char *name;
    const pointwise_reference *reference;
    const char *approximate; /* gelu's argument */
} math_function;

/* The rest of its reference is in another family, which a slim build may lack. */
static const pointwise_reference real_pow = {
    .binary = powl, .in_float32 = {4, 4, 4}, .in_float64 = {4, 4, 4}};

static const math_function functions[] = {
    {"acos", &acos_reference, NULL},        {"acosh", &acosh_reference, NULL},
    {"asin", &asin_reference, NULL},        {"asinh", &asinh_reference, NULL},
    {"atan", &atan_reference, NULL},        {"atan2", &atan2_reference, NULL},
    {"atanh", &atanh_reference, NULL},      {"cos", &cos_reference, NULL},
    {"cosh", &cosh_reference, NULL},        {"erf", &erf_reference, NULL},
    {"exp", &exp_reference, NULL},          {"expm1", &expm1_reference, NULL},
    {"gelu", &gelu_erf_reference, "none"},  {"gelu", &gelu_tanh_reference, "tanh"},
    {"log", &log_reference, NULL},          {"log10", &log10_reference, NULL},
    {"log1p", &log1p_reference, NULL},      {"log2", &log2_reference, NULL},
    {"rsqrt", &rsqrt_reference, NULL},      {"sigmoid", &sigmoid_reference, NULL},
    {"silu", &silu_reference, NULL},        {"sin", &sin_reference, NULL},
    {"sinh", &sinh_reference, NULL},        {"sqrt", &sqrt_reference, NULL},
    {"tan", &tan_reference, NULL},          {"tanh", &tanh_reference, NULL},
    {"pow.Tensor_Tensor", &real_pow, NULL},
};

/* Magnitudes at which some function changes its method, overflows or underflows. */
static const double landmarks[] = {
    0,       DBL_TRUE_MIN, DBL_MIN,   1e-200,  FLT_TRUE_MIN,
    FLT_MIN, 0x1p-30,      0x1p-25,   0.01,    M_LN2 / 2,
    0.5,     0.625,        M_SQRT1_2, 1,       M_PI_2,
    2,       M_PI,         4,         6,       10,
    11,      14.5,         18,        20,      22,
    37,      39,           87.3,      88,      88.72,
    89.4,    104,          110,       125,     700,
    709,     709.782712,   710.4,     745,     760,
    1430,    0x1p30,       1e14,      1e19,    1e38,
    FLT_MAX, 1e154,        1e307,     DBL_MAX, INFINITY,
    NAN,     0.875,        3,         21.9,    38.7,
    86,      707,          0x1p17,    0x1p40,  0x1p23,
    0x1p52,  0x1p50,       0x1p-50,   0x1p450, 0x1p-450,
};

typedef struct sweep {
    const math_function *function;
    ow_device device;
    ow_dtype dtype;
    int count;
    double arguments[2][2 * BATCH]; /* room for elements of `dtype` */
    long double worst;
    number worst_at;
} sweep;

static ow_dtype part_of(ow_dtype dtype) { return dtype == OW_COMPLEX128 ? OW_FLOAT64 : dtype; }

static void *element_of(double *elements, ow_dtype dtype, int at) {
    return (char *)elements + (size_t)at * (size_t)size_of(dtype);
}

/* The harness's load_number would take most of the time. */
static number number_in(double *elements, ow_dtype dtype, int at) {
    if (dtype == OW_FLOAT32) {
        float value;
        memcpy(&value, element_of(elements, dtype, at), sizeof value);
        return real_number(value);
    }
    return dtype == OW_FLOAT64 ? real_number(elements[at])
                               : (number){elements[2 * at], elements[2 * at + 1]};
}

/* An infinity stands for all that lies past the greatest number. */
static long double error_of(long double given, long double exact, long double size,
                            ow_dtype dtype) {
    if (isnan(given) || isnan(exact))
        return isnan(given) && isnan(exact) ? 0 : INFINITY;
    if (given == exact)
        return 0;
    if (!isinf(given))
        return fabsl(given - exact) / last_place(dtype, size);
    const long double greatest = greatest_of(dtype), place = last_place(dtype, greatest);
    return fmaxl(0, greatest + place / 2 - (given < 0 ? -exact : exact)) / place;
}

static bool is_wrong_zero(long double given, long double exact) {
    return given == 0 && !isnan(exact) && !signbit(given) != !signbit(exact);
}

/* The complex functions whose signs of zero C's Annex G fixes. */
static bool is_in_annex_g(const char *name) {
    const char *const others[] = {"expm1", "log1p", "rsqrt", "sigmoid", "silu"};
    for (int i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i]) == 0)
            return false;
    return true;
}

static long double error_at(const sweep *s, number argument, number given, number exact) {
    const ow_dtype part = part_of(s->dtype);
    if (part == s->dtype)
        return is_wrong_zero(given.real, exact.real)
                   ? INFINITY
                   : error_of(given.real, exact.real, exact.real, part);
    const bool has_nan = isnan(exact.real) || isnan(exact.imaginary);
    const bool has_signs = isfinite(argument.real)
                               ? !isnan(argument.imaginary)
                               : isinf(argument.real) && isfinite(argument.imaginary);
    if (has_nan) { /* C leaves the other part's sign open */
        given = (number){fabsl(given.real), fabsl(given.imaginary)};
        exact = (number){fabsl(exact.real), fabsl(exact.imaginary)};
    }
    if (has_signs && is_in_annex_g(s->function->name) &&
        (is_wrong_zero(given.real, exact.real) || is_wrong_zero(given.imaginary, exact.imaginary)))
        return INFINITY;
    const long double size = fmaxl(isfinite(given.real) ? fabsl(exact.real) : 0,
                                   isfinite(given.imaginary) ? fabsl(exact.imaginary) : 0);
    return fmaxl(error_of(given.real, exact.real, size, part),
                 error_of(given.imaginary, exact.imaginary, size, part));
}

/* The operator's results for the arguments that have been gathered, from `first` on. */
static ow_tensor *results_of(sweep *s, int first) {
    ow_value arguments[2], returned;
    const size_t count = s->function->reference->binary ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        ow_tensor *host;
        arguments[i].type = OW_TYPE_TENSOR;
        must(ow_tensor_wrap(element_of(s->arguments[i], s->dtype, first), s->dtype,
                            OW_INTS(s->count - first), &host));
        must(ow_tensor_to_device(host, s->device, &arguments[i].as.tensor));
        ow_tensor_release(host);
    }
    const ow_keyword approximate = {"approximate",
                                    {OW_TYPE_STRING, {.string = s->function->approximate}}};
    must(ow_call(s->function->name, arguments, count, &approximate,
                 s->function->approximate ? 1 : 0, &returned, 1));
    ow_tensor *results;
    must(ow_tensor_to_device(returned.as.tensor, ow_cpu(), &results));
    ow_tensor_release(returned.as.tensor);
    for (size_t i = 0; i < count; i++)
        ow_tensor_release(arguments[i].as.tensor);
    return results;
}

static number exact_value(const sweep *s, number first, number second) {
    const pointwise_reference *reference = s->function->reference;
    if (s->dtype != OW_COMPLEX128)
        return real_number(reference->binary ? reference->binary(first.real, second.real)
                                             : reference->unary(first.real));
    const wide_complex value = reference->complex_unary(complex_of(first.real, first.imaginary));
    return (number){creall(value), cimagl(value)};
}

static bool is_same(long double a, long double b) { return a == b || (isnan(a) && isnan(b)); }

/* Each argument is given twice, in another lane and with other neighbours. */
static void measure_batch(sweep *s) {
    if (s->count == 0)
        return;
    ow_tensor *results = results_of(s, 0), *shifted = results_of(s, 1);
    for (int at = 0; at < s->count; at++) {
        const number first = number_in(s->arguments[0], s->dtype, at);
        const number second = number_in(s->arguments[1], s->dtype, at);
        const number exact = exact_value(s, first, second);
        const number given = number_in(ow_tensor_data(results), s->dtype, at);
        const number again = at ? number_in(ow_tensor_data(shifted), s->dtype, at - 1) : given;
        const bool repeats =
            is_same(given.real, again.real) && is_same(given.imaginary, again.imaginary);
        const long double error = repeats ? error_at(s, first, given, exact) : INFINITY;
        if (!(error <= s->worst)) {
            s->worst = isnan(error) ? INFINITY : error;
            s->worst_at =
                s->function->reference->binary ? (number){first.real, second.real} : first;
        }
    }
    ow_tensor_release(results);
    ow_tensor_release(shifted);
    s->count = 0;
}

/* `y` is the imaginary part, or the second argument. */
static void add(sweep *s, double x, double y) {
    const double wide[] = {x, y};
    const float narrow[] = {(float)x, (float)y};
    for (int i = 0; i < 2; i++) {
        const void *from = s->dtype == OW_FLOAT32   ? (const void *)&narrow[i]
                           : s->dtype == OW_FLOAT64 ? &wide[i]
                                                    : wide;
        memcpy(element_of(s->arguments[i], s->dtype, s->count), from, (size_t)size_of(s->dtype));
    }
    if (++s->count == BATCH)
        measure_batch(s);
}

/* Of any size, of a moderate one, or at some distance from a landmark. */
static double any_argument(ow_dtype dtype) {
    const double fraction = ldexp((double)(random_bits() >> 11), -52) - 1;
    const int range = dtype == OW_FLOAT32 ? 149 : 1074;
    if (one_in(2))
        return ldexp(fraction,
                     (int)(one_in(4) ? random_between(-range, range) : random_between(-2, 6)));
    const double landmark = landmarks[random_below(COUNT_OF(landmarks))];
    return ONE_OF(double, landmark, -landmark) * (1 + ldexp(fraction, -(int)random_below(54)));
}

static double exponent_in_range(double base, ow_dtype dtype) {
    const double fraction = ldexp((double)(random_bits() >> 11), -52) - 1;
    const double exponent = fraction * (dtype == OW_FLOAT32 ? 104 : 745) / log(fabs(base));
    return base < 0 ? rint(exponent) : exponent;
}

static void run(sweep *s, uint64_t stride) {
    const bool takes_two = s->function->reference->binary || s->dtype == OW_COMPLEX128;
    seed_random(0);
    for (int i = 0; i < 2 * COUNT_OF(landmarks); i++)
        for (int j = 0; j < (takes_two ? 2 * COUNT_OF(landmarks) : 1); j++)
            add(s, landmarks[i / 2] * (i % 2 ? -1 : 1), landmarks[j / 2] * (j % 2 ? -1 : 1));
    for (uint64_t bits = 0; s->dtype == OW_FLOAT32 && bits <= UINT32_MAX; bits += stride) {
        const uint32_t low_bits = (uint32_t)bits;
        float x;
        memcpy(&x, &low_bits, sizeof x);
        add(s, x, takes_two ? any_argument(s->dtype) : 0);
    }
    for (uint64_t i = 0; i < (UINT32_MAX >> (takes_two ? 4 : 2)) / stride; i++) {
        const double x = any_argument(s->dtype);
        add(s, x, takes_two ? any_argument(s->dtype) : 0);
        if (s->function->reference == &real_pow) /* any power in range, however near 1 the base */
            add(s, x, exponent_in_range(x, s->dtype));
        else if (!takes_two && i % 4 == 0) /* where an angle's reduction cancels most */
            add(s, (double)(M_PI_2l * (long double)(random_bits() >> random_between(22, 63))), 0);
    }
    measure_batch(s);
}

static double bound_of(const sweep *s) {
    const error_bounds bounds = s->dtype == OW_FLOAT32 ? s->function->reference->in_float32
                                                       : s->function->reference->in_float64;
    if (s->dtype == OW_COMPLEX128)
        return s->function->reference->complex_ulps;
    if (s->device.type == OW_DEVICE_CUDA)
        return bounds.cuda;
    return strcmp(ow_isa(), "portable") == 0 ? bounds.libm : bounds.vector;
}

/* Whether it keeps its bounds, in the cells that this build has. */
static bool check(const math_function *function, ow_device device, uint64_t stride) {
    static sweep s;
    const ow_dtype dtypes[] = {OW_FLOAT32, OW_FLOAT64, OW_COMPLEX128};
    const ow_operator *op;
    bool is_sound = true;
    if (ow_operator_find(function->name, &op) != OW_OK)
        return true;
    for (int i = 0; i < COUNT_OF(dtypes); i++) {
        if (!ow_operator_supports(op, dtypes[i], device.type) ||
            (dtypes[i] == OW_COMPLEX128 && !function->reference->complex_unary))
            continue;
        s = (sweep){.function = function, .device = device, .dtype = dtypes[i]};
        run(&s, stride);
        is_sound &= s.worst <= bound_of(&s);
        printf("%-6s %-7s %-4s %-10s %6.2Lf of %4.1f ULP, at %.17Lg, %.17Lg\n",
               s.worst <= bound_of(&s) ? "ok" : "FAILED", function->name,
               function->approximate ? function->approximate : "", ow_dtype_name(s.dtype), s.worst,
               bound_of(&s), s.worst_at.real, s.worst_at.imaginary);
        fflush(stdout);
    }
    return is_sound;
}

int main(int argc, char **argv) {
    static const struct option known[] = {
        {"cuda", no_argument, NULL, 'c'},
        {"stride", required_argument, NULL, 's'},
        {NULL, 0, NULL, 0},
    };
    ow_device device = ow_cpu();
    uint64_t stride = 65521; /* a prime, so that the low bits vary */
    set_subject("opweave-accuracy");
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        char *end = "";
        if (letter == 'c')
            device = ow_cuda(0);
        if (letter == 's')
            stride = strtoull(optarg, &end, 10);
        if (letter == '?' || *end || stride == 0 || stride > UINT32_MAX) {
            fputs(usage, stderr);
            return USAGE_ERROR;
        }
    }
    must(ow_stream_synchronize(device)); /* which says why, if there is no such device */
    int chosen = 0, failures = 0;
    for (const math_function *function = functions; function < functions + COUNT_OF(functions);
         function++) {
        bool is_chosen = optind == argc;
        for (int i = optind; i < argc; i++)
            is_chosen |= fnmatch(argv[i], function->name, 0) == 0;
        chosen += is_chosen;
        failures += is_chosen && !check(function, device, stride);
    }
    if (chosen == 0)
        fputs("opweave-accuracy: no transcendental operator matches\n", stderr);
    return chosen == 0 ? USAGE_ERROR : failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
