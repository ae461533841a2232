/* What the kit's own sources share. They may include the runtime's headers too. */
#pragma once

#include <opweave/kernel.h>

#include "runtime/plugin/attachment.h"

extern const owk_host *owk_attached_host; // NOLINT(readability-redundant-declaration)

/* As ow_output. A fresh result is laid out as `model` is, which broadcasts to it, or is NULL. */
ow_status owk_output_in_order_of(ow_context *call, int index, ow_dtype dtype, ow_ints shape,
                                 const ow_tensor *model);

/* As ow_rows_of, but in the order of the first operand's memory. */
ow_status owk_rows_in_memory_order(ow_rows *rows, ow_tensors operands);
