/* Rows that need no conversion, each with one call of the loop. An input that is not adjacent along
 * them is first copied, a tile at a time, to where it is. */
#include "kernels/lib/copy/cpu/cast.h"
#include "kernels/lib/pointwise/cpu/tiling.h"
#include "kernels/lib/simd/cache.h"

/* The processor cannot foresee the short runs that tiles have beside a transposed input. So each
 * row of a tile asks for its share of the next tile. */
static void prefetch_share(const owk_tiling *plan, const int64_t *offsets, int64_t row) {
    for (int i = 0; i <= plan->job->array_count; i++) {
        const owk_plane plane = plan->operands[i].plane;
        const int size = plan->operands[i].size;
        const int64_t next = offsets[i] + plan->columns * plane.column_stride;
        if (plane.column_stride == size)
            owk_prefetch_ahead(plane.data, next + row * plane.row_stride, plan->columns * size);
        else if (plane.row_stride == size && plane.column_stride != 0)
            for (int64_t column = row; column < plan->columns; column += plan->rows)
                owk_prefetch_ahead(plane.data, next + column * plane.column_stride,
                                   plan->rows * size + OWK_CACHE_LINE - 1);
    }
}

static void map_tile(const owk_tiling *plan, const int64_t *offsets, int64_t rows, int64_t columns,
                     char *staging) {
    const owk_map_job *job = plan->job;
    const void *inputs[OWK_MAP_INPUTS];
    owk_plane planes[OWK_MAP_ARRAYS];
    owk_element values[OWK_MAP_ARRAYS];
    bool is_cast[OWK_MAP_ARRAYS];
    for (int i = job->array_count; i < job->input_count; i++)
        inputs[i] = job->sources[i].constant.bytes;
    for (int i = 0; i < job->array_count; i++) {
        const owk_map_operand *input = &plan->operands[1 + i];
        planes[i] = input->plane;
        planes[i].data += offsets[1 + i];
        is_cast[i] = input->plane.column_stride == 0 && !plan->repeats_values &&
                     input->dtype != job->compute;
        if (owk_is_staged(plan, input->plane.column_stride, input->size)) {
            const owk_plane staged = {staging, columns * input->size, input->size};
            owk_copy_plane(staged, planes[i], rows, columns, input->size);
            planes[i] = staged;
            staging += rows * staged.row_stride;
        }
    }
    const owk_plane output = plan->operands[0].plane;
    for (int64_t row = 0; row < rows; row++) {
        for (int i = 0; i < job->array_count; i++) {
            inputs[i] = planes[i].data + row * planes[i].row_stride;
            if (is_cast[i]) {
                owk_cast(values[i].bytes, job->compute, inputs[i], plan->operands[1 + i].dtype, 1);
                inputs[i] = values[i].bytes;
            }
        }
        if (plan->prefetches)
            prefetch_share(plan, offsets, row);
        plan->loop(output.data + offsets[0] + row * output.row_stride, inputs, columns);
    }
}

void owk_map_rows(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const owk_tiling *plan = context;
    _Alignas(OWK_CACHE_LINE) char staging[OWK_STAGED_BYTES];
    owk_cursor at;
    owk_cursor_seek(&at, &plan->tiles, begin);
    for (int64_t tile = begin; tile < end; tile++, owk_cursor_advance(&at, &plan->tiles, 1))
        map_tile(plan, at.offsets, owk_tile_rows(plan, &at), owk_tile_columns(plan, &at), staging);
}
