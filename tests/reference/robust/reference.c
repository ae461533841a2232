/* Each slice is copied, sorted, and clipped by taking elements out. Elements, medians and bounds
 * are doubles, as the operators define them; sums are long doubles, which hold any square. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "robust_reference.h"
#include "tests/reference/slicing.h"

typedef struct sample {
    double *values;
    int64_t count;
} sample;

typedef struct sliced {
    slicing slices;
    const array *mask;
    sample shown, distances; /* room for one slice each */
} sliced;

static ow_status slice(const array *self, const ow_ints *dim, const array *mask, sliced *s) {
    if (dim && dim->size == 0)
        return OW_ERROR_ARGUMENT;
    const ow_status status = slice_by_dims(self, dim, &s->slices);
    if (status != OW_OK)
        return status;
    if (mask && mask->dtype != OW_BOOL)
        return OW_ERROR_TYPE;
    s->mask = mask ? broadcast(mask, shape_of(self)) : NULL;
    s->shown.values = allocate(s->slices.length, sizeof(double));
    s->distances.values = allocate(s->slices.length, sizeof(double));
    return mask && !s->mask ? OW_ERROR_SHAPE : OW_OK;
}

static int compare(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void sort(sample numbers) {
    qsort(numbers.values, (size_t)numbers.count, sizeof(double), compare);
}

/* Sorts the numbers that the mask shows into `s->shown`, and gives whether it shows a NaN. */
static bool read_slice(sliced *s, int64_t slice) {
    bool has_nan = false;
    s->shown.count = 0;
    for (int64_t i = 0; i < s->slices.length; i++) {
        if (s->mask && integer_at(s->mask, flat_index(&s->slices, slice, i)) == 0)
            continue;
        const double x = (double)number_in(&s->slices, slice, i).real;
        has_nan |= isnan(x);
        if (!isnan(x))
            s->shown.values[s->shown.count++] = x;
    }
    sort(s->shown);
    return has_nan;
}

static double rounded(long double x, ow_dtype dtype) {
    unsigned char element[8];
    store_number(element, dtype, real_number(x));
    return (double)load_number(element, dtype).real;
}

/* A long double would round the sum of two doubles twice. */
static double median_of(sample sorted) {
    if (sorted.count == 0)
        return NAN;
    const double a = sorted.values[(sorted.count - 1) / 2], b = sorted.values[sorted.count / 2];
    return (isinf(a + b) ? a / 2 + b / 2 : (a + b) / 2) + 0.0;
}

static double deviation_of(sample sorted, ow_dtype dtype, sample distances) {
    const double median = rounded(median_of(sorted), dtype);
    if (!isfinite(median))
        return NAN;
    for (distances.count = 0; distances.count < sorted.count; distances.count++)
        distances.values[distances.count] = fabs(sorted.values[distances.count] - median);
    sort(distances); /* first, as one that overflows may become NaN */
    for (int64_t i = 0; i < distances.count; i++)
        distances.values[i] = rounded(distances.values[i], dtype);
    return median_of(distances);
}

static ow_dtype fractional(ow_dtype dtype) { return is_integer(dtype) ? OW_FLOAT64 : dtype; }

static ow_status deviations(const median_abs_deviation_args *args, bool skips_nan,
                            result *results) {
    sliced s;
    const ow_status status = slice(args->self, args->dim, args->mask, &s);
    if (status != OW_OK)
        return status;
    array *values = reduced_array(&s.slices, fractional(args->self->dtype), args->keepdim);
    array *counts = reduced_array(&s.slices, OW_INT64, args->keepdim);
    for (int64_t i = 0; i < s.slices.count; i++) {
        const bool is_nan = read_slice(&s, i) && !skips_nan;
        set_number(values, i,
                   real_number(is_nan ? NAN : deviation_of(s.shown, values->dtype, s.distances)));
        set_integer(counts, i, s.shown.count);
    }
    results[0] = (result){values, .by_value = true};
    if (skips_nan)
        results[1] = (result){.tensor = counts};
    return OW_OK;
}

ow_status median_abs_deviation_reference(const median_abs_deviation_args *args, result *results) {
    return deviations(args, false, results);
}

ow_status nanmedian_abs_deviation_reference(const nanmedian_abs_deviation_args *args,
                                            result *results) {
    return deviations(
        &(median_abs_deviation_args){args->self, args->dim, args->keepdim, args->mask}, true,
        results);
}

typedef struct statistics {
    double mean;
    long double squares; /* of the deviations from the mean */
} statistics;

/* Neighbouring doubles differ by too little for a long double to hold their mean, so it is taken
 * from the median. */
static statistics statistics_of(sample sorted) {
    const double median = median_of(sorted);
    exact_sum sum = {0}, squares = {0};
    for (int64_t i = 0; i < sorted.count; i++)
        add_term(&sum, (long double)sorted.values[i] - median);
    const long double shift = value_of_sum(sum) / (long double)sorted.count;
    for (int64_t i = 0; i < sorted.count; i++) {
        const long double deviation = (long double)sorted.values[i] - median - shift;
        add_term(&squares, deviation * deviation);
    }
    return (statistics){fabsl(shift) < DBL_MIN ? (double)(median + shift) : median + (double)shift,
                        value_of_sum(squares)};
}

static double std_of(sample sorted, statistics of, double correction) {
    const long double freedom = (long double)sorted.count - correction;
    return sorted.count > 0 && freedom > 0 ? (double)sqrtl(of.squares / freedom) : NAN;
}

static sample between(sample sorted, double low, double high) {
    while (sorted.count > 0 && sorted.values[sorted.count - 1] > high)
        sorted.count--;
    for (; sorted.count > 0 && sorted.values[0] < low; sorted.count--)
        sorted.values++;
    return sorted;
}

static sample clipped(const sigma_clipped_stats_args *args, sample finite, sample spare) {
    sample kept = finite;
    double low = -INFINITY, high = INFINITY;
    for (int64_t round = 0, before = -1;
         kept.count != before && kept.count > 0 && (!args->maxiters || round < *args->maxiters);
         round++) {
        const statistics of = statistics_of(kept);
        const double center = strcmp(args->center, "mean") == 0 ? of.mean : median_of(kept);
        const double spread = strcmp(args->spread, "std") == 0
                                  ? std_of(kept, of, 0)
                                  : deviation_of(kept, OW_FLOAT64, spare) * 1.482602218505602;
        low = center - args->sigma_lower * spread;
        high = center + args->sigma_upper * spread;
        before = kept.count;
        kept = between(kept, low, high);
    }
    return args->readmit ? between(finite, low, high) : kept;
}

static bool is_either(const char *given, const char *one, const char *other) {
    return strcmp(given, one) == 0 || strcmp(given, other) == 0;
}

ow_status sigma_clipped_stats_reference(const sigma_clipped_stats_args *args, result *results) {
    enum { MEAN, MEDIAN, STD, COUNTS, CLIPPED, RESULTS };
    if (!(args->sigma_lower >= 0 && args->sigma_upper >= 0) || !isfinite(args->correction) ||
        (args->maxiters && *args->maxiters < 0) || !is_either(args->center, "median", "mean") ||
        !is_either(args->spread, "std", "mad_std"))
        return OW_ERROR_ARGUMENT;
    if (args->dtype != OW_DTYPE_NONE && kind_of(args->dtype) != REAL)
        return OW_ERROR_TYPE;
    sliced s;
    const ow_status status = slice(args->self, args->dim, args->mask, &s);
    if (status != OW_OK)
        return status;
    const ow_dtype dtype =
        fractional(args->dtype != OW_DTYPE_NONE ? args->dtype : args->self->dtype);
    for (int i = 0; i < RESULTS; i++)
        results[i] =
            (result){reduced_array(&s.slices, i < COUNTS ? dtype : OW_INT64, args->keepdim),
                     .by_value = true};

    /* A sum in double is good to so many last places of its terms' size, the standard deviation. */
    const double summing = 16 + sqrt((double)s.slices.length);
    results[MEAN].ulps = 1;
    results[STD].ulps = dtype == OW_FLOAT64 ? summing : 1;
    for (int64_t i = 0; i < s.slices.count; i++) {
        read_slice(&s, i);
        const sample finite = between(s.shown, -DBL_MAX, DBL_MAX);
        const sample kept = clipped(args, finite, s.distances);
        const statistics of = statistics_of(kept);
        set_number(results[MEAN].tensor, i, real_number(of.mean));
        set_number(results[MEDIAN].tensor, i, real_number(median_of(kept)));
        set_number(results[STD].tensor, i, real_number(std_of(kept, of, args->correction)));
        set_integer(results[COUNTS].tensor, i, kept.count);
        set_integer(results[CLIPPED].tensor, i, finite.count - kept.count);
        results[MEAN].margin =
            fmax(results[MEAN].margin, std_of(kept, of, 0) * DBL_EPSILON * summing);
    }
    return OW_OK;
}
