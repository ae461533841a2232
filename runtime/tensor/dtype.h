/* Facts about dtypes. Each folds to a constant for a constant dtype. */
#pragma once

#include "dtype_table.h"
#include "runtime/platform/helpers.h"
#include "runtime/platform/small.h"

OWK_BEGIN_C

typedef enum owk_kind {
    OWK_KIND_BOOL,
    OWK_KIND_UNSIGNED,
    OWK_KIND_SIGNED,
    OWK_KIND_FLOAT,
    OWK_KIND_COMPLEX,
} owk_kind;

typedef struct owk_dtype_row {
    int size; /* 0 for what is no dtype */
    owk_kind kind;
    ow_dtype compute;      /* holds each of its values exactly */
    int dlpack_code;       /* or OWK_NO_DLPACK_CODE */
    uint64_t largest_bits; /* of a float: any greater magnitude is NaN */
} owk_dtype_row;

#define OWK_MAX_ELEMENT_SIZE 16

/* For code that is compiled for size, where the switch below would be copied into each file. */
extern const owk_dtype_row owk_dtype_rows[OWK_DTYPE_LIMIT];

static inline owk_dtype_row owk_look_up_dtype(ow_dtype dtype) {
    return owk_dtype_rows[(uint32_t)dtype < OWK_DTYPE_LIMIT ? dtype : OW_DTYPE_NONE];
}

#ifdef OWK_FOR_SIZE
OWK_INLINE owk_dtype_row owk_dtype_info(ow_dtype dtype) { return owk_look_up_dtype(dtype); }
#else
OWK_INLINE owk_dtype_row owk_dtype_info(ow_dtype dtype) {
#if OWK_IS_SMALL
    if (!__builtin_constant_p(dtype))
        return owk_look_up_dtype(dtype);
#endif
    switch (dtype) {
#define OWK_ROW(value, name, ...)                                                                  \
    case value: {                                                                                  \
        const owk_dtype_row row = {__VA_ARGS__};                                                   \
        return row;                                                                                \
    }
        OWK_FOR_EACH_DTYPE(OWK_ROW)
#undef OWK_ROW
    default: {
        const owk_dtype_row none = {0, OWK_KIND_BOOL, OW_DTYPE_NONE, 0, 0};
        return none;
    }
    }
}
#endif

OWK_INLINE int owk_size_of(ow_dtype dtype) { return owk_dtype_info(dtype).size; }
OWK_INLINE owk_kind owk_kind_of(ow_dtype dtype) { return owk_dtype_info(dtype).kind; }

/* A bit for each dtype, by its value. */
typedef uint64_t owk_dtype_set;

OWK_INLINE bool owk_set_has(owk_dtype_set set, ow_dtype dtype) {
    return (uint32_t)dtype < OWK_DTYPE_LIMIT && (set >> dtype & 1);
}

/* Where one lacks these, a cast drops the sign, and all-zero bits are its least positive value. */
OWK_INLINE bool owk_float_has_sign(ow_dtype dtype) {
    return !owk_set_has(OWK_FLOATS_WITHOUT_SIGN, dtype);
}

OWK_INLINE bool owk_has_zero(ow_dtype dtype) {
    return !owk_set_has(OWK_FLOATS_WITHOUT_ZERO, dtype);
}

/* Without it, a cast that overflows gives NaN or saturates. */
OWK_INLINE bool owk_float_has_infinity(ow_dtype dtype) {
    return !owk_set_has(OWK_FLOATS_WITHOUT_INFINITY, dtype);
}

ow_status owk_check_dtype(ow_dtype dtype);

OWK_END_C
