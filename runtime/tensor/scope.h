/* What the runtime tells a thread's scopes. While no thread has one, each hook is one test. */
#pragma once

#include <opweave/opweave_scope.h>

#include "runtime/platform/base.h"

OWK_BEGIN_C

extern int owk_open_scopes; /* atomic; of all threads */

OWK_INLINE bool owk_any_scope_is_open(void) {
    return __builtin_expect(__atomic_load_n(&owk_open_scopes, __ATOMIC_RELAXED) != 0, 0);
}

/* Makes sure that this thread's scope, if it has one, can adopt so many results. */
ow_status owk_scope_grow(size_t count);

OWK_INLINE ow_status owk_scope_reserve(size_t count) {
    return owk_any_scope_is_open() ? owk_scope_grow(count) : OW_OK;
}

/* Gives that scope the tensors and lists among the results: all of them, or after a failure none.
 */
ow_status owk_scope_adopt(const ow_value *results, size_t count);

/* For the public retain and release of a tensor or a list. */
void owk_scope_note_retain(const void *object);
void owk_scope_note_release(const void *object, bool is_last);

/* An operator that calls others hides the scope from them, as it manages their results itself. */
ow_scope *owk_scope_exchange(ow_scope *scope);

OWK_INLINE ow_scope *owk_scope_pause(void) {
    return owk_any_scope_is_open() ? owk_scope_exchange(NULL) : NULL;
}

OWK_INLINE void owk_scope_resume(ow_scope *paused) {
    if (paused)
        owk_scope_exchange(paused);
}

OWK_END_C
