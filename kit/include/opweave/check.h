/**
 * All that the references and samples of your own registry need. Every later release keeps what is
 * here, but for names that end in an underscore. It shares no arithmetic with the library.
 *
 * What these functions allocate lasts until the present sample has been checked.
 */
#ifndef OPWEAVE_CHECK_H
#define OPWEAVE_CHECK_H

#include <opweave/opweave.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A test's tensor. Its elements count in row-major order, whatever layout the operator gets. */
typedef struct ow_array ow_array;

/** `Tensor[]`, and `Tensor?[]`, whose items may be NULL. */
typedef struct ow_arrays {
    ow_array **data;
    size_t size;
} ow_arrays;

/** Contiguous. After `values`, if there are any, it is all zeros. */
OW_API ow_array *ow_array_new(ow_dtype dtype, ow_ints shape, ow_floats values);

/** In any layout, with sorted, tied, extreme or random values, and often NaNs. */
OW_API ow_array *ow_array_random(ow_dtype dtype, ow_ints shape);

/** In any layout, with floats of a few units at most, and integers below 100. */
OW_API ow_array *ow_array_moderate(ow_dtype dtype, ow_ints shape);

/** The same elements, in any layout that can be written: for a `Tensor(a!)`. */
OW_API ow_array *ow_array_writable(const ow_array *source);

OW_API ow_dtype ow_array_dtype(const ow_array *source);
OW_API ow_ints ow_array_shape(const ow_array *source);
OW_API int64_t ow_array_count(const ow_array *source);

/** Exact for every dtype. */
OW_API long double ow_array_real(const ow_array *source, int64_t at);
OW_API long double ow_array_imaginary(const ow_array *source, int64_t at);

/** By the rules of a cast. */
OW_API void ow_array_set(ow_array *to, int64_t at, long double real, long double imaginary);

/** A cast too; within one dtype, the element's own bits. */
OW_API void ow_array_copy_element(ow_array *to, int64_t to_at, const ow_array *from,
                                  int64_t from_at);

/* These follow one seeded sequence, so that a failure repeats. */

/** Both ends are included. */
OW_API int64_t ow_random_between(int64_t least, int64_t most);

/** Each size is from 1 to `longest`, or now and then 0. */
OW_API ow_ints ow_random_shape(int least_ndim, int most_ndim, int64_t longest);

/** Of any kind, and often at an end of the dtype's range or just past it. */
OW_API ow_scalar ow_random_scalar(ow_dtype dtype);

/** How many random samples to make where a full pass makes `count`. */
OW_API int ow_check_rounds(int count);

/** Zeroed memory. */
OW_API void *ow_check_allocate(int64_t count, size_t size);

/** Ends the program as a failure. */
OW_API __attribute__((noreturn)) void ow_check_abandon(const char *reason);

/** What a reference expects of each result, by its place in the schema. */
typedef struct ow_expected ow_expected;

/** The same bits. */
OW_API void ow_expect(ow_expected *results, int index, ow_array *tensor);

/** Within so many last places, plus so much. Any NaN will do for a NaN, and any true for true. */
OW_API void ow_expect_near(ow_expected *results, int index, ow_array *tensor, double ulps,
                           double margin);

/** The same bits, in the storage of an argument: a view of it, or itself when written in place. */
OW_API void ow_expect_view(ow_expected *results, int index, ow_array *tensor,
                           const ow_array *argument);

/** A `Tensor[]`, whose items are then expected of what this gives. */
OW_API ow_expected *ow_expect_list(ow_expected *results, int index, size_t count);

/** A result that is no tensor. */
OW_API void ow_expect_value(ow_expected *results, int index, ow_value value);

/**
 * All that the test of a pointwise function needs, as `<name>_reference`. Each function gets one
 * element's inputs: the operands, the mask as 0 or 1, and then the parameters. Later releases may
 * add fields, so name those that you set.
 */
typedef struct ow_pointwise_reference {
    /** The exact result for floats; and for integers, unless there is the next. */
    long double (*real)(const long double *inputs);
    /** Its result wraps to the dtype. A uint64 keeps its bits. */
    int64_t (*integer)(const int64_t *inputs);
    /** It sets the real and the imaginary part of the result. */
    void (*complex_parts)(const long double *real, const long double *imaginary,
                          long double result[2]);
    /** The error allowed in the compute type: so many last places, plus so much. */
    double ulps, margin;
    /** The samples hold no huge, tiny or special values. */
    bool is_moderate;
} ow_pointwise_reference;

/* For generated code. */
struct ow_operator_check_;
OW_API void ow_check_sample_(const void *args);
OW_API int ow_check_main_(int argc, char **argv, const ow_registry *registry,
                          const struct ow_operator_check_ *const *checks);

#ifdef __cplusplus
}
#endif

#endif
