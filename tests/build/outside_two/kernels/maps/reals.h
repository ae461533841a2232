#pragma once

#include <opweave/pointwise.h>

#ifdef OW_COMPUTES_FLOAT
OW_INLINE ow_number softsign_of(ow_number x) { return x / (1 + OW_REAL(fabs)(x)); }
#endif

OW_INLINE ow_number blend_of(ow_number x, ow_number y, bool where, ow_number weight) {
    return !where ? x : y > weight ? y : weight;
}

OW_INLINE bool exceeds_of(ow_number x, ow_number y) { return x > y; }
