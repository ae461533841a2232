/* What zeros and ones share. */
#pragma once

#include "factory_reference.h"

static inline ow_status expect_filled(ow_ints size, int64_t value, ow_dtype dtype,
                                      const ow_device *device, result *results) {
    return full_reference(&(full_args){size, ow_int(value), dtype ? dtype : OW_FLOAT32, device},
                          results);
}

static inline void each_size(ow_dtype dtype,
                             void (*try_one)(ow_ints size, ow_dtype dtype, const ow_device *)) {
    const ow_device device = checked_device();
    for (int i = 0; i < rounds(4); i++)
        try_one(any_shape(0, 3, 8), dtype, &device);
    try_one(OW_INTS(2, -1), dtype, &device);
    if (dtype == OW_FLOAT32)
        try_one(OW_INTS(3), OW_DTYPE_NONE, device.type == OW_DEVICE_CPU ? NULL : &device);
}
