/* Scopes, which release what was made in them. Include <opweave/opweave.h>, not this. */
#ifndef OPWEAVE_SCOPE_H
#define OPWEAVE_SCOPE_H

#include "opweave_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ow_scope ow_scope;

/**
 * Opens a scope on this thread, inside any that is open. Until it ends, it owns every tensor and
 * tensor list that a call gives to this thread. The thread may still release any of them sooner.
 * What ow_tensor_retain gives is the caller's, and a release undoes the latest retain first.
 */
OW_API ow_status ow_scope_begin(ow_scope **scope);

/**
 * Releases all that the scope owns, and ends any that are still open inside it. NULL is accepted.
 * A scope that is not open on this thread is OW_ERROR_ARGUMENT.
 */
OW_API ow_status ow_scope_end(ow_scope *scope);

/**
 * Lets a result outlive the innermost scope: it passes to the scope around that, or with none to
 * the caller. Both return their argument, and do nothing if that scope does not own it.
 */
OW_API ow_tensor *ow_scope_keep(ow_tensor *tensor);
OW_API ow_tensor_list *ow_scope_keep_list(ow_tensor_list *list);

/** Takes a result out of every scope, for the caller or another thread to release. */
OW_API ow_tensor *ow_scope_detach(ow_tensor *tensor);

#ifdef __cplusplus
}
#endif

#endif
