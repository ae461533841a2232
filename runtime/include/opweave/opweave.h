/**
 * Opweave: tensor operators with PyTorch's names and results. This is the one header to include.
 *
 * Everything that can fail returns an ow_status, and leaves a message in ow_last_error(). A failed
 * call changes none of its arguments. Every tensor result is a new reference, and NULL after a
 * failure; pass NULL for a result to discard it.
 */
#ifndef OPWEAVE_H
#define OPWEAVE_H

#include "opweave_types.h"

#include "opweave_call.h"
#include "opweave_ops.h"
#include "opweave_random.h"
#include "opweave_registry.h"
#include "opweave_runtime.h"
#include "opweave_scope.h"
#include "opweave_tensor.h"

#endif
