#pragma once

#include <opweave/kernel.h>

/* By way of double, from operand 1 to operand 0. */
OW_INLINE void convert_row(const ow_rows *rows, int64_t index) {
    const ow_row to = ow_row_at(rows, 0, index), from = ow_row_at(rows, 1, index);
    for (int64_t i = 0; i < to.length; i++)
        ow_store_complex(to.format, ow_element(to, i),
                         ow_load_real(from.format, ow_element(from, i)),
                         ow_load_imaginary(from.format, ow_element(from, i)));
}
