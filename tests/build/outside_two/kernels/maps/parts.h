#pragma once

#include <opweave/pointwise.h>

OW_INLINE ow_number imag_of(ow_number z) {
    const ow_number part = {z.imaginary, 0};
    return part;
}
