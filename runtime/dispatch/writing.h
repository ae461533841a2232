/* Whether a call may write to a tensor that its caller gave. */
#pragma once

#include "runtime/dispatch/call.h"

OWK_BEGIN_C

/* Refuses one that is read-only or overlaps itself. The message lacks its subject, as in "is
 * read-only". */
ow_status owk_check_writable(const ow_tensor *output);

/* The same, and one that overlaps an argument. */
ow_status owk_check_writing(const owk_call *call, const ow_tensor *output);

/* The same for each `Tensor(a!)` and each item of a `Tensor(a!)[]`, which need not be results. */
ow_status owk_check_written_arguments(const owk_call *call);

OWK_END_C
