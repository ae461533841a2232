/* Maps a function on the CPU: a block of each array is widened to the compute type, the generated
 * loop runs over the blocks, and its results are narrowed. What has that type already stays put. */
#include "kit/kernel/casts.h"

#include <opweave/private/mapping.h>

enum { BLOCK_BYTES = 4096, GRAIN = 1024, SLOW_BYTES = 64 };

typedef struct cpu_job {
    const owk_mapping *mapping;
    owk_mapping_loop *loop, *on_pairs;
    owk_run_cast *cast;
} cpu_job;

static owk_run array_of(void *data, ow_dtype dtype) {
    return (owk_run){data, owk_size_of(dtype), dtype};
}

static owk_run run_at(const ow_rows *rows, int operand, int64_t row, int64_t first) {
    const ow_row whole = ow_row_at(rows, operand, row);
    return (owk_run){ow_element(whole, first), whole.stride, whole.format.dtype};
}

static const void *read_block(const cpu_job *job, int input, owk_run from, int64_t count,
                              char *block, char *spare) {
    const owk_mapping *mapping = job->mapping;
    const owk_run wide =
        array_of(block, input < mapping->operand_count ? mapping->compute : OW_BOOL);
    if (mapping->is_rounded[input]) {
        job->cast(wide, from, count);
        from = array_of(spare, mapping->common);
        job->cast(from, wide, count);
    } else if (owk_run_is_array_of(from, wide.dtype)) {
        return from.data;
    }
    job->cast(wide, from, count);
    return block;
}

static void map_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const cpu_job *job = context;
    const owk_mapping *mapping = job->mapping;
    const ow_rows *rows = &mapping->rows;
    const int64_t length = rows->first_[0].length;
    const int64_t most = BLOCK_BYTES / owk_max(owk_size_of(mapping->compute), 1);
    _Alignas(64) char results[BLOCK_BYTES], blocks[OWK_MAPPED_ARRAYS][BLOCK_BYTES];
    const owk_run computed = array_of(results, mapping->gives_bool ? OW_BOOL : mapping->compute);

    const void *inputs[OWK_MAPPED_INPUTS];
    for (int i = 0; i < mapping->input_count; i++) {
        const owk_run constant = {(char *)mapping->constants[i].bytes, 0, mapping->compute};
        inputs[i] = i < mapping->array_count ? blocks[i] : constant.data;
        if (i < mapping->array_count && rows->first_[1 + i].length == 0)
            job->cast(array_of(blocks[i], mapping->compute), constant, owk_min(most, end - begin));
    }
    for (int64_t row = begin / length, first = begin % length; begin < end;) {
        const int64_t count = owk_min(most, owk_min(length - first, end - begin));
        for (int i = 0; i < mapping->array_count; i++)
            if (rows->first_[1 + i].length != 0)
                inputs[i] =
                    read_block(job, i, run_at(rows, 1 + i, row, first), count, blocks[i], results);
        const owk_run to = run_at(rows, 0, row, first);
        const bool is_direct = owk_run_is_array_of(to, computed.dtype);
        job->loop(is_direct ? to.data : results, inputs, count);
        if (!is_direct)
            job->cast(to, computed, count);
        begin += count;
        first = first + count < length ? first + count : 0;
        row += first == 0;
    }
}

/* Where every row is adjacent bfloat16s, only an odd one at the end needs a block. */
static void map_pairs(void *context, int64_t begin, int64_t end, int worker) {
    const cpu_job *job = context;
    const owk_mapping *mapping = job->mapping;
    const int64_t length = mapping->rows.first_[0].length;
    const void *inputs[OWK_MAPPED_INPUTS];
    while (begin < end) {
        const int64_t row = begin / length, first = begin % length;
        const int64_t count = owk_min(length - first, end - begin);
        for (int i = 0; i < mapping->input_count; i++)
            inputs[i] = i < mapping->array_count ? run_at(&mapping->rows, 1 + i, row, first).data
                                                 : (const char *)mapping->constants[i].bytes;
        job->on_pairs(run_at(&mapping->rows, 0, row, first).data, inputs, count / 2);
        begin += count;
        if (count % 2)
            map_range(context, begin - 1, begin, worker);
    }
}

static bool is_in_pairs(const owk_mapping *mapping) {
    for (int i = 0; i <= mapping->array_count; i++) {
        const ow_row row = mapping->rows.first_[i];
        if (row.length == 0 || row.format.dtype != OW_BFLOAT16 || row.stride != 2)
            return false;
    }
    return true;
}

void owk_map_on_cpu(const owk_mapping *mapping, owk_mapping_loop *loop,
                    owk_mapping_loop *on_pairs) {
    cpu_job job = {mapping, loop, on_pairs, owk_best_run_cast()};
    const int64_t each = (int64_t)(1 + mapping->array_count) * owk_size_of(mapping->compute);
    const int workers = ow_workers_for(mapping->count * (mapping->is_slow ? SLOW_BYTES : each));
    ow_parallel(workers, mapping->count, GRAIN,
                on_pairs && is_in_pairs(mapping) ? map_pairs : map_range, &job);
}
