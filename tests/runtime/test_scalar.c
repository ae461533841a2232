#include <float.h>
#include <math.h>

#include "tests/runtime/support.h"

Test(dtype, names_sizes_and_values_are_pinned) {
    static const struct {
        const char *name;
        size_t size;
    } rows[] = {
        {"bool", 1},
        {"uint8", 1},
        {"uint16", 2},
        {"uint32", 4},
        {"uint64", 8},
        {"int8", 1},
        {"int16", 2},
        {"int32", 4},
        {"int64", 8},
        {"float8_e4m3fn", 1},
        {"float8_e5m2", 1},
        {"float16", 2},
        {"bfloat16", 2},
        {"float32", 4},
        {"float64", 8},
        {"complex64", 8},
        {"complex128", 16},
        {"float8_e4m3fnuz", 1},
        {"float8_e5m2fnuz", 1},
        {"float8_e8m0fnu", 1},
        {"complex32", 4},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        ow_dtype dtype;
        OK(ow_dtype_from_name(rows[i].name, &dtype));
        cr_expect(dtype == i + 1 && ow_dtype_at(i) == dtype);
        cr_expect(ow_dtype_size(dtype) == rows[i].size);
        cr_expect_str_eq(ow_dtype_name(dtype), rows[i].name);
    }
    cr_expect(ow_dtype_at(ow_dtype_count()) == OW_DTYPE_NONE);
    cr_expect(ow_dtype_size(OW_DTYPE_MAX_ENUM) == 0);
    cr_expect_str_eq(ow_dtype_name(OW_DTYPE_MAX_ENUM), "none");
    FAILS(ow_dtype_from_name("int7", NULL), OW_ERROR_NOT_FOUND, "'int7'");
    FAILS(ow_dtype_from_name(NULL, NULL), OW_ERROR_NOT_FOUND, "NULL");
}

static bool same_scalar(ow_scalar a, ow_scalar b) {
    if (a.kind == OW_SCALAR_BOOL)
        return b.kind == a.kind && a.as.boolean == b.as.boolean;
    return a.kind == b.kind && a.as.integer == b.as.integer &&
           (a.kind != OW_SCALAR_COMPLEX || a.as.parts[1] == b.as.parts[1]);
}

/* The same rules hold for one element and for an operator's fill value. */
static void expect_stored(ow_dtype dtype, ow_scalar given, ow_scalar wanted) {
    HELD ow_tensor *x, *padded;
    OK(ow_tensor_empty(dtype, OW_INTS(1), ow_cpu(), &x));
    OK(ow_tensor_set(x, OW_INTS(0), given));
    OK(ow_constant_pad_nd(x, OW_INTS(1, 0), given, &padded));
    for (int64_t i = 0; i < 2; i++) {
        ow_scalar found;
        OK(ow_tensor_get(padded, OW_INTS(i), &found));
        cr_expect(same_scalar(found, wanted), "%s holds %#llx, not %#llx", ow_dtype_name(dtype),
                  (long long)found.as.integer, (long long)wanted.as.integer);
    }
}

static void expect_exact(ow_dtype dtype, ow_scalar value) { expect_stored(dtype, value, value); }

static void expect_refused(ow_dtype dtype, ow_scalar value, const char *words) {
    uint64_t data[2] = {0};
    HELD ow_tensor *x = strided(data, dtype, OW_INTS(1), OW_INTS(1));
    FAILS(ow_tensor_set(x, OW_INTS(0), value), OW_ERROR_OVERFLOW, words);
    FAILS(ow_constant_pad_nd(x, OW_INTS(1, 0), value, NULL), OW_ERROR_OVERFLOW, words);
    cr_expect(strstr(ow_last_error(), ow_dtype_name(dtype)) && !data[0] && !data[1]);
}

Test(scalar, integers_are_exact_to_their_limits_and_no_further) {
    static const struct {
        ow_dtype dtype;
        int64_t least, greatest;
    } ranges[] = {
        {OW_UINT8, 0, UINT8_MAX},   {OW_INT8, INT8_MIN, INT8_MAX},
        {OW_UINT16, 0, UINT16_MAX}, {OW_INT16, INT16_MIN, INT16_MAX},
        {OW_UINT32, 0, UINT32_MAX}, {OW_INT32, INT32_MIN, INT32_MAX},
    };
    for (size_t i = 0; i < COUNT(ranges); i++) {
        const ow_dtype dtype = ranges[i].dtype;
        const int64_t least = ranges[i].least, greatest = ranges[i].greatest;
        expect_exact(dtype, ow_int(least));
        expect_exact(dtype, ow_int(greatest));
        expect_stored(dtype, ow_float((double)greatest), ow_int(greatest));
        expect_refused(dtype, ow_int(least - 1), "does not fit");
        expect_refused(dtype, ow_uint((uint64_t)greatest + 1), "does not fit");
        expect_refused(dtype, ow_float((double)greatest + 1), "does not fit");
    }
}

Test(scalar, sixty_four_bits_never_pass_through_a_double) {
    expect_exact(OW_INT64, ow_int(INT64_MAX));
    expect_exact(OW_INT64, ow_int(INT64_MIN + 1));
    expect_exact(OW_UINT64, ow_uint(UINT64_MAX));
    expect_stored(OW_INT64, ow_float(-0x1p63), ow_int(INT64_MIN));
    expect_refused(OW_INT64, ow_float(0x1p63), "9.223372036854776e+18");
    expect_refused(OW_INT64, ow_uint(UINT64_C(1) << 63), "9223372036854775808");
    expect_refused(OW_UINT64, ow_float(0x1p64), "1.8446744073709552e+19");
    expect_refused(OW_UINT64, ow_int(-1), "value -1 does not fit");
    /* Rounded to a double first, this would be a tie, and go down. */
    expect_stored(OW_FLOAT32, ow_int((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1),
                  ow_float(0x1.000002p60));
}

Test(scalar, a_fraction_truncates_and_non_zero_is_true) {
    expect_stored(OW_INT8, ow_float(-2.9), ow_int(-2));
    expect_stored(OW_INT8, ow_bool(true), ow_int(1));
    expect_stored(OW_BOOL, ow_int(256), ow_bool(true));
    expect_stored(OW_BOOL, ow_float(0.25), ow_bool(true));
    expect_stored(OW_BOOL, ow_float(NAN), ow_bool(true));
    expect_stored(OW_BOOL, ow_complex(0, 1), ow_bool(true));
    expect_stored(OW_BOOL, ow_float(-0.0), ow_bool(false));
    expect_refused(OW_UINT8, ow_float(-0.5), "-0.5");
    expect_refused(OW_INT32, ow_float(NAN), "nan");
    expect_refused(OW_INT64, ow_float(-INFINITY), "-inf");
}

Test(scalar, floats_take_finite_values_up_to_their_largest) {
    static const struct {
        ow_dtype dtype;
        double largest;
    } ranges[] = {{OW_FLOAT8_E4M3FN, 448},
                  {OW_FLOAT8_E5M2, 57344},
                  {OW_FLOAT16, 65504},
                  {OW_BFLOAT16, 0x1.fep127},
                  {OW_FLOAT32, FLT_MAX}};
    for (size_t i = 0; i < COUNT(ranges); i++) {
        const ow_dtype dtype = ranges[i].dtype;
        expect_exact(dtype, ow_float(-ranges[i].largest));
        expect_exact(dtype, ow_float(-0.0));
        expect_stored(dtype, ow_float(INFINITY),
                      ow_float(dtype == OW_FLOAT8_E4M3FN ? 448 : INFINITY));
        expect_refused(dtype, ow_float(ranges[i].largest * 1.001), "does not fit");
    }
    expect_exact(OW_FLOAT64, ow_float(DBL_MAX));
    expect_refused(OW_FLOAT16, ow_int(70000), "70000");
}

Test(scalar, an_imaginary_part_is_never_dropped) {
    expect_exact(OW_COMPLEX128, ow_complex(0.1, -0.2));
    expect_stored(OW_COMPLEX64, ow_int(3), ow_complex(3, 0));
    expect_stored(OW_FLOAT32, ow_complex(1.5, 0), ow_float(1.5));
    expect_refused(OW_FLOAT32, ow_complex(1.5, 2), "(1.5 + 2i)");
    expect_refused(OW_COMPLEX64, ow_complex(0, 1e300), "1e+300");
}

Test(scalar, any_non_zero_byte_is_true) {
    uint8_t byte = 2;
    HELD ow_tensor *x = strided(&byte, OW_BOOL, OW_INTS(), OW_INTS());
    ow_scalar value;
    OK(ow_tensor_get(x, OW_INTS(), &value));
    cr_expect(same_scalar(value, ow_bool(true)));
}
