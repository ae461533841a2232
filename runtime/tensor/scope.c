/* A scope has a claim on each reference that it owns. The claims are the thread's own and lie
 * outside the tensors, which other threads may share. */
#include "runtime/tensor/scope.h"

#include "runtime/platform/error.h"
#include "runtime/tensor/tensor.h"

enum { BUCKET_BITS = 9 };

typedef struct claim {
    owk_block self;
    void *object;
    bool is_list;
    int64_t retains; /* since the claim was made: so many releases do not cancel it */
    ow_scope *scope;
    struct claim *older, *newer; /* in that scope */
    struct claim *next;          /* in its bucket, where the newest comes first; or spare */
} claim;

/* What an outermost scope shares with those inside it. */
typedef struct claim_table {
    claim *buckets[1 << BUCKET_BITS];
    claim *spare;
    size_t spare_count;
} claim_table;

struct ow_scope {
    owk_block self;
    ow_scope *outer;
    claim *newest;
    claim_table *table; /* it follows the outermost scope in memory */
};

int owk_open_scopes;
static _Thread_local ow_scope *innermost;

static claim **bucket_of(claim_table *table, const void *object) {
    const uint64_t hash = (uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15);
    return &table->buckets[hash >> (64 - BUCKET_BITS)];
}

static claim *newest_claim_on(const void *object) {
    claim *each = innermost ? *bucket_of(innermost->table, object) : NULL;
    while (each && each->object != object)
        each = each->next;
    return each;
}

static void join_scope(claim *joining, ow_scope *scope) {
    joining->scope = scope;
    joining->older = scope->newest;
    joining->newer = NULL;
    if (scope->newest)
        scope->newest->newer = joining;
    scope->newest = joining;
}

static void leave_scope(const claim *leaving) {
    *(leaving->newer ? &leaving->newer->older : &leaving->scope->newest) = leaving->older;
    if (leaving->older)
        leaving->older->newer = leaving->newer;
}

static void add_spare(claim_table *table, claim *spare) {
    spare->next = table->spare;
    table->spare = spare;
    table->spare_count++;
}

static claim *take_spare(claim_table *table) {
    claim *taken = table->spare;
    table->spare = taken->next;
    table->spare_count--;
    return taken;
}

/* `passed_on` references outlive the claim, and their releases must not cancel an older one. */
static void cancel(claim *cancelled, int64_t passed_on) {
    claim_table *table = cancelled->scope->table;
    claim **link = bucket_of(table, cancelled->object);
    while (*link != cancelled)
        link = &(*link)->next;
    *link = cancelled->next;
    leave_scope(cancelled);
    add_spare(table, cancelled);
    claim *older = passed_on ? newest_claim_on(cancelled->object) : NULL;
    if (older)
        older->retains += passed_on;
}

ow_status owk_scope_grow(size_t count) {
    claim_table *table = innermost ? innermost->table : NULL;
    while (table && table->spare_count < count) {
        claim *spare = owk_new(sizeof *spare);
        if (!spare)
            return OW_ERROR_OUT_OF_MEMORY;
        add_spare(table, spare);
    }
    return OW_OK;
}

ow_status owk_scope_adopt(const ow_value *results, size_t count) {
    OWK_TRY(owk_scope_grow(count));
    for (size_t i = 0; innermost && i < count; i++) {
        const bool is_list = results[i].type == OW_TYPE_TENSOR_LIST;
        if (!is_list && results[i].type != OW_TYPE_TENSOR)
            continue;
        claim *made = take_spare(innermost->table);
        made->object = is_list ? (void *)results[i].as.tensor_list : (void *)results[i].as.tensor;
        made->is_list = is_list;
        made->retains = 0;
        claim **bucket = bucket_of(innermost->table, made->object);
        made->next = *bucket;
        *bucket = made;
        join_scope(made, innermost);
    }
    return OW_OK;
}

void owk_scope_note_retain(const void *object) {
    claim *found = newest_claim_on(object);
    if (found)
        found->retains++;
}

void owk_scope_note_release(const void *object, bool is_last) {
    claim *found = newest_claim_on(object);
    if (found && found->retains > 0 && !is_last)
        found->retains--;
    else if (found)
        cancel(found, 0);
}

ow_scope *owk_scope_exchange(ow_scope *scope) {
    ow_scope *before = innermost;
    innermost = scope;
    return before;
}

ow_status ow_scope_begin(ow_scope **scope) {
    if (!scope)
        return owk_fail(OW_ERROR_ARGUMENT, "ow_scope_begin: scope is NULL");
    ow_scope *outer = innermost;
    ow_scope *opened = *scope = owk_new(sizeof *opened + (outer ? 0 : sizeof(claim_table)));
    if (!opened)
        return owk_prefix_error("ow_scope_begin", OW_ERROR_OUT_OF_MEMORY);
    opened->outer = outer;
    opened->newest = NULL;
    opened->table = outer ? outer->table : memset(opened + 1, 0, sizeof(claim_table));
    innermost = opened;
    __atomic_add_fetch(&owk_open_scopes, 1, __ATOMIC_RELAXED);
    return OW_OK;
}

/* The scope stays open meanwhile, since a release callback may call the library. */
static void end_innermost(void) {
    ow_scope *scope = innermost;
    while (scope->newest) {
        const claim ended = *scope->newest;
        cancel(scope->newest, ended.retains);
        if (ended.is_list)
            owk_tensor_list_drop(ended.object);
        else
            owk_tensor_drop(ended.object);
    }
    innermost = scope->outer;
    while (!scope->outer && scope->table->spare)
        owk_delete(take_spare(scope->table));
    owk_delete(scope);
    __atomic_sub_fetch(&owk_open_scopes, 1, __ATOMIC_RELAXED);
}

ow_status ow_scope_end(ow_scope *scope) {
    if (!scope)
        return OW_OK;
    size_t depth = 1;
    for (const ow_scope *open = innermost; open != scope; open = open->outer, depth++)
        if (!open)
            return owk_fail(OW_ERROR_ARGUMENT,
                            "ow_scope_end: the scope is not open on this thread");
    while (depth-- > 0)
        end_innermost();
    return OW_OK;
}

static void *keep(void *object) {
    claim *kept = newest_claim_on(object);
    if (!kept || kept->scope != innermost)
        return object;
    if (innermost->outer) {
        leave_scope(kept);
        join_scope(kept, innermost->outer);
    } else {
        cancel(kept, kept->retains + 1);
    }
    return object;
}

ow_tensor *ow_scope_keep(ow_tensor *tensor) { return keep(tensor); }
ow_tensor_list *ow_scope_keep_list(ow_tensor_list *list) { return keep(list); }

ow_tensor *ow_scope_detach(ow_tensor *tensor) {
    claim *found = owk_any_scope_is_open() ? newest_claim_on(tensor) : NULL;
    if (found)
        cancel(found, found->retains + 1);
    return tensor;
}
