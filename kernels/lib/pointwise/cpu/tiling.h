/* How the CPU's engine has cut a job, and the three tasks that map its tiles. */
#pragma once

#include "kernels/lib/copy/cpu/block.h"
#include "kernels/lib/copy/transpose.h"
#include "kernels/lib/pointwise/cpu/map.h"

enum { OWK_TILE_BYTES = 4096, OWK_STAGED_BYTES = 16 << 10 };

typedef struct owk_map_operand {
    owk_plane plane;
    ow_dtype dtype;
    int size;
} owk_map_operand;

typedef struct owk_tiling {
    const owk_map_job *job;
    owk_map_loop *loop;
    ow_dtype compute, result_dtype;             /* as the loop reads and writes them */
    owk_map_operand operands[OWK_MAX_OPERANDS]; /* the output is first */
    int64_t rows, columns, all_rows, all_columns;
    int row_dim; /* 0 where a tile has one row */
    bool streams, prefetches;
    bool repeats_values; /* along the rows, for a loop that takes only arrays */
    owk_loop tiles;
} owk_tiling;

/* The extent of the tile that the cursor is at. */
static inline int64_t owk_tile_rows(const owk_tiling *plan, const owk_cursor *at) {
    const int64_t row = plan->row_dim ? at->index[plan->row_dim] * plan->rows : 0;
    return owk_min(plan->rows, plan->all_rows - row);
}

static inline int64_t owk_tile_columns(const owk_tiling *plan, const owk_cursor *at) {
    return owk_min(plan->columns, plan->all_columns - at->index[0] * plan->columns);
}

/* Whether owk_map_rows copies an input with this stride along the rows. */
static inline bool owk_is_staged(const owk_tiling *plan, int64_t stride, int size) {
    return stride == 0 ? plan->repeats_values : stride != size;
}

#define owk_map_rows OWK_PER_TARGET(owk_map_rows)
owk_task owk_map_rows;

#define owk_map_tiles OWK_PER_TARGET(owk_map_tiles)
owk_task owk_map_tiles;

#define owk_map_strips OWK_PER_TARGET(owk_map_strips)
owk_task owk_map_strips;
