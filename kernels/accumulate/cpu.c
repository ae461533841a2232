/* A fold runs in the table itself where that holds the compute type and the first value. Any other
 * runs in cells, a stage at a time, so that it rounds once and writes only what was picked. */
#include "kernels/accumulate/fold.h"
#include "kernels/common/block.h"
#include "kernels/common/copy.h"
#include "kernels/scatter/stages.h"

#define COMPUTES_HERE(dtype) (owk_dtype_info(dtype).compute == OWK_COMPUTE)

static __attribute__((noinline)) owk_value load_any(const char *from, ow_dtype dtype) {
    owk_value value = owk_value_of(0);
#define LOAD(own, ...)                                                                             \
    if (COMPUTES_HERE(own) && dtype == (own))                                                      \
        owk_cast_element(&value, OWK_COMPUTE, from, own);
    OWK_FOR_EACH_DTYPE(LOAD)
    return value;
}

static __attribute__((noinline)) void store_any(char *to, ow_dtype dtype, owk_value value){
#define STORE(own, ...)                                                                            \
    if (COMPUTES_HERE(own) && dtype == (own))                                                      \
        owk_cast_element(to, own, &value, OWK_COMPUTE);
    OWK_FOR_EACH_DTYPE(STORE)}

OWK_INLINE owk_value load(const char *from, ow_dtype dtype) {
    owk_value value;
    if (dtype == OWK_COMPUTE)
        memcpy(&value, from, sizeof value);
#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
    else if (dtype == OW_BFLOAT16)
        value = owk_load_float(from, OW_BFLOAT16);
#endif
    else
        value = load_any(from, dtype);
    return value;
}

OWK_INLINE void store(char *to, ow_dtype dtype, owk_value value) {
    if (dtype == OWK_COMPUTE)
        memcpy(to, &value, sizeof value);
#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
    else if (dtype == OW_BFLOAT16)
        owk_store_float(to, OW_BFLOAT16, value);
#endif
    else
        store_any(to, dtype, value);
}

OWK_INLINE void fold_into(char *to, const char *item, owk_fold fold) {
    store(to, OWK_COMPUTE, owk_fold_step(fold, load(to, OWK_COMPUTE), load(item, OWK_COMPUTE)));
}

OWK_INLINE void fold_run_by(char *restrict to, const char *restrict items, int64_t count,
                            const owk_fold fold) {
    for (int64_t i = 0; i < count; i++)
        fold_into(to + i * OWK_WIDTH, items + i * OWK_WIDTH, fold);
}

/* Adjacent values of the compute type, at any alignment. */
static void fold_run(void *to, const void *items, int64_t count, owk_fold fold) {
    switch (fold) {
    case OWK_FOLD_PRODUCT: fold_run_by(to, items, count, OWK_FOLD_PRODUCT); break;
    case OWK_FOLD_GREATEST: fold_run_by(to, items, count, OWK_FOLD_GREATEST); break;
    case OWK_FOLD_LEAST: fold_run_by(to, items, count, OWK_FOLD_LEAST); break;
    default: fold_run_by(to, items, count, OWK_FOLD_SUM); break;
    }
}

static bool fold_rows_in_table(owk_patch patch, void *context) {
    for (int64_t row = 0; row < patch.rows; row++) {
        const int64_t position = owk_position_at(&patch, row, 0);
        if (!owk_is_position(patch.index, position))
            return false;
        owk_prefetch_row(&patch, row);
        fold_run(owk_picked_at(&patch, row, 0, position), owk_item_at(&patch, row, 0),
                 patch.columns, *(const owk_fold *)context);
    }
    return true;
}

OWK_INLINE bool fold_each_in_table(owk_patch patch, owk_fold fold) {
    for (int64_t row = 0; row < patch.rows; row++) {
        for (int64_t column = 0; column < patch.columns; column++) {
            const int64_t position = owk_position_at(&patch, row, column);
            if (!owk_is_position(patch.index, position))
                return false;
            fold_into(owk_picked_at(&patch, row, column, position),
                      owk_item_at(&patch, row, column), fold);
        }
    }
    return true;
}

static bool fold_elements_in_table(owk_patch patch, void *context) {
    const owk_fold fold = *(const owk_fold *)context;
    return fold == OWK_FOLD_SUM ? fold_each_in_table(patch, OWK_FOLD_SUM)
                                : fold_each_in_table(patch, fold);
}

/* Only a mean has excesses. It counts each cell's values; by rows, every fold counts each row's. */
typedef struct cells {
    const owk_stages *stages;
    ow_dtype dtype;
    owk_fold fold;
    bool include_self;
    owk_value *values;
    owk_excess *excesses;
    int64_t *counts;
} cells;

typedef enum pass { OPEN, FOLD, CLOSE } pass;

OWK_INLINE void visit_cell(const cells *own, int64_t cell, char *picked, const char *item,
                           const pass now) {
    const bool is_mean = own->fold == OWK_FOLD_MEAN;
    owk_value *value = &own->values[cell];
    if (now == OPEN) {
        *value = own->include_self ? load(picked, own->dtype) : owk_fold_identity(own->fold);
        if (is_mean) {
            own->excesses[cell] = owk_first_excess(*value);
            own->counts[cell] = own->include_self;
        }
    } else if (now == FOLD) {
        const owk_value next = load(item, own->dtype);
        if (is_mean) {
            own->excesses[cell] = owk_excess_after(own->excesses[cell], *value, next);
            own->counts[cell]++;
        }
        *value = owk_fold_step(own->fold, *value, next);
    } else {
        store(picked, own->dtype,
              is_mean ? owk_mean_of(*value, own->excesses[cell], own->counts[cell]) : *value);
    }
}

/* A cell is opened and closed once for each of its items, which is cheaper than a branch on
 * whether it has been already. */
OWK_INLINE bool visit_cells(owk_patch patch, cells own, const pass now) {
    const owk_cell_steps steps = own.stages->cell_steps;
    for (int64_t row = 0; row < patch.rows; row++) {
        for (int64_t column = 0; column < patch.columns; column++) {
            const int64_t position = owk_position_at(&patch, row, column);
            visit_cell(&own, owk_cell_at(steps, row, column, position),
                       owk_picked_at(&patch, row, column, position),
                       owk_item_at(&patch, row, column), now);
        }
    }
    return true;
}

static bool open_cells(owk_patch patch, void *own) {
    return visit_cells(patch, *(cells *)own, OPEN);
}
static bool fold_cells(owk_patch patch, void *own) {
    return visit_cells(patch, *(cells *)own, FOLD);
}
static bool close_cells(owk_patch patch, void *own) {
    return visit_cells(patch, *(cells *)own, CLOSE);
}

static owk_run picked_row(const owk_patch *patch, int64_t row, int64_t position, ow_dtype dtype) {
    return (owk_run){owk_picked_at(patch, row, 0, position), patch->across[OWK_TABLE], dtype};
}

static bool open_rows(owk_patch patch, void *context) {
    const cells *own = context;
    for (int64_t row = 0; row < patch.rows; row++)
        own->counts[owk_position_at(&patch, row, 0)] = 0;
    return true;
}

static void start_row(const cells *own, int64_t first, owk_run self, int64_t count) {
    owk_value *values = own->values + first;
    const owk_value identity = owk_fold_identity(own->fold);
    if (own->include_self)
        owk_widen(values, OWK_COMPUTE, self, count);
    for (int64_t i = 0; i < count && !own->include_self; i++)
        values[i] = identity;
    for (int64_t i = 0; i < count && own->excesses; i++)
        own->excesses[first + i] = owk_first_excess(values[i]);
}

static bool fold_rows(owk_patch patch, void *context) {
    const cells own = *(const cells *)context;
    owk_value room[OWK_MOST_LANES];
    for (int64_t row = 0; row < patch.rows; row++) {
        const int64_t position = owk_position_at(&patch, row, 0);
        const int64_t first = owk_cell_at(own.stages->cell_steps, row, 0, position);
        if (own.counts[position]++ == 0)
            start_row(&own, first, picked_row(&patch, row, position, own.dtype), patch.columns);
        const owk_run run = {owk_item_at(&patch, row, 0), patch.across[OWK_ITEMS], own.dtype};
        const owk_value *items = owk_read_block(room, OWK_COMPUTE, run, patch.columns);
        for (int64_t i = 0; i < patch.columns && own.excesses; i++)
            own.excesses[first + i] =
                owk_excess_after(own.excesses[first + i], own.values[first + i], items[i]);
        fold_run(own.values + first, items, patch.columns, own.fold);
    }
    return true;
}

static bool close_rows(owk_patch patch, void *context) {
    const cells own = *(const cells *)context;
    for (int64_t row = 0; row < patch.rows; row++) {
        const int64_t position = owk_position_at(&patch, row, 0), count = own.counts[position];
        const int64_t first = owk_cell_at(own.stages->cell_steps, row, 0, position);
        if (count == 0)
            continue;
        own.counts[position] = 0;
        for (int64_t i = first; i < first + patch.columns && own.excesses; i++)
            own.values[i] = owk_mean_of(own.values[i], own.excesses[i], count + own.include_self);
        owk_narrow(picked_row(&patch, row, position, own.dtype), own.values + first, OWK_COMPUTE,
                   patch.columns);
    }
    return true;
}

static void run_stages(void *context, int64_t begin, int64_t end, int worker) {
    static owk_patch_task *const by_cells[] = {open_cells, fold_cells, close_cells};
    static owk_patch_task *const by_rows[] = {open_rows, fold_rows, close_rows};
    cells own = *(const cells *)context;
    const owk_stages *stages = own.stages;
    own.values += worker * stages->cell_count;
    if (own.excesses)
        own.excesses += worker * stages->cell_count;
    if (own.counts)
        own.counts += worker * stages->counter_count;
    owk_run_stages(stages, begin, end, stages->is_by_rows ? by_rows : by_cells, &own);
}

static ow_status fold_in_cells(owk_call *call, const owk_scattering *scattering, owk_fold fold,
                               bool include_self) {
    owk_stages stages;
    owk_plan_stages(&scattering->request, &stages);
    const int64_t count = stages.workers * stages.cell_count;
    const bool is_mean = fold == OWK_FOLD_MEAN, has_counts = is_mean || stages.is_by_rows;
    cells all = {&stages, scattering->request.dtype, fold, include_self, NULL, NULL, NULL};
    all.values = owk_scratch(call, count * OWK_WIDTH);
    if (is_mean)
        all.excesses = owk_scratch(call, count * (int64_t)sizeof(owk_excess));
    if (has_counts)
        all.counts =
            owk_scratch(call, stages.workers * stages.counter_count * (int64_t)sizeof(int64_t));
    if (!all.values || (is_mean && !all.excesses) || (has_counts && !all.counts))
        return OW_ERROR_OUT_OF_MEMORY;
    OWK_TRY(owk_copy(call, scattering->table, scattering->self));
    owk_parallel(stages.workers, owk_stage_count(&stages), 1, run_stages, &all);
    return OW_OK;
}

ow_status owk_accumulate(owk_call *call, const owk_scattering *scattering, owk_fold fold,
                         bool include_self) {
    const owk_indexing *request = &scattering->request;
    if (owk_loop_count(&request->loop) == 0)
        return owk_scatter(call, scattering);
    if (request->dtype != OWK_COMPUTE || !include_self || fold == OWK_FOLD_MEAN) {
        OWK_TRY(owk_check_index(request));
        return fold_in_cells(call, scattering, fold, include_self);
    }
    OWK_TRY(owk_check_ahead(call, request, scattering->table == scattering->self));
    OWK_TRY(owk_copy(call, scattering->table, scattering->self));
    const bool is_by_rows =
        owk_has_adjacent_rows(request) && request->loop.shape[0] >= OWK_LEAST_VECTOR_ROW;
    return owk_walk(request, true, is_by_rows ? fold_rows_in_table : fold_elements_in_table, &fold);
}
