/* What the forward and the backward share. A block owns TILE_ROWS rows of one result, and up to
 * SLAB of its columns. It meets the rows of the other side, keys or queries, TILE_COLUMNS at a
 * time. */
#pragma once

#include <math.h>

#include "kernels/ops/attention/attention.h"
#include "kernels/ops/attention/cuda/fragments.cuh"

namespace {

constexpr int THREADS = 128, TILE_ROWS = THREADS / OWK_WARP * WARP_ROWS;
constexpr int SLAB_TILES = 2, SLAB = SLAB_TILES * TILE_COLUMNS;
constexpr owk_value HIDDEN = -static_cast<owk_value>(INFINITY);

struct tile_job {
    owk_attention_layout layout;
    owk_value scale, kept_scale;
    unsigned packed_operands; /* a bit for each whose rows are whole, aligned packs */
    int own_tiles;            /* of shared memory: all of the block's own rows, or 1 at a time */
    bool keeps_own;
    int64_t first_block, tiles, slabs;
};

/* Some rows or columns: those from `first` to `end`, or as many as a tile takes. */
struct range {
    int64_t first, end;

    OWK_DEVICE int count(int most) const { return static_cast<int>(owk_min(end - first, most)); }
};

OWK_DEVICE owk_value exponential(owk_value x) {
#if OWK_WIDTH == 4
    return exp2f(x * static_cast<float>(M_LOG2E));
#else
    return exp(x);
#endif
}

/* Where each operand's matrix begins, for the item in hand. Were these pointers, the compiler
 * would forget that they lead to global memory. */
struct item_offsets {
    int64_t of[OPERAND_COUNT];
};

OWK_DEVICE void enter_item(const owk_attention_layout &a, int64_t item) {
    __syncthreads();
    if (owk_thread() < OPERAND_COUNT)
        owk_shared<item_offsets>().of[owk_thread()] =
            owk_matrix_of(&a, owk_thread(), item).data - a.operands[owk_thread()].first.data;
    __syncthreads();
}

OWK_DEVICE owk_plane matrix_of(const owk_attention_layout &a, int operand) {
    owk_plane matrix = a.operands[operand].first;
    matrix.data += owk_shared<item_offsets>().of[operand];
    return matrix;
}

template <class Cores> struct tiles_of {
    using word = typename Cores::word;
    static constexpr int OTHER_WORDS = TILE_COLUMNS * PITCH<word>,
                         OWN_WORDS = TILE_ROWS * PITCH<word>;

    static int shared_bytes(int own_tiles) {
        return (OTHER_WORDS + own_tiles * OWN_WORDS) * static_cast<int>(sizeof(word));
    }

    static OWK_DEVICE word *other_tile() { return owk_dynamic_shared<word>(); }
    static OWK_DEVICE word *own_tile(int index) {
        return other_tile() + OTHER_WORDS + index * OWN_WORDS;
    }

    /* Fills `Rows` rows of a tile, with zeros past the ends of the matrix. */
    template <int Rows>
    static OWK_DEVICE void stage(const tile_job &job, word *tile, int operand, range rows,
                                 range columns) {
        const owk_plane from =
            owk_submatrix(matrix_of(job.layout, operand), rows.first, columns.first);
        const int height = rows.count(Rows), width = columns.count(TILE_COLUMNS);
        if (job.packed_operands >> operand & 1) {
            constexpr int PER_ROW = TILE_COLUMNS / OWK_PER_PACK<word>, STEP = THREADS / PER_ROW;
            constexpr int IN_FLIGHT = 4;
            const int column = owk_thread() % PER_ROW * OWK_PER_PACK<word>;
#pragma unroll 1
            for (int row = owk_thread() / PER_ROW; row < Rows; row += IN_FLIGHT * STEP) {
                owk_word16 packs[IN_FLIGHT] = {};
#pragma unroll
                for (int i = 0; i < IN_FLIGHT; i++)
                    if (row + i * STEP < height && column < width)
                        packs[i] = owk_load_aligned<owk_word16>(owk_entry(from, row + i * STEP, 0) +
                                                                column * sizeof(word));
#pragma unroll
                for (int i = 0; i < IN_FLIGHT; i++)
                    owk_store_aligned(
                        reinterpret_cast<char *>(tile + (row + i * STEP) * PITCH<word> + column),
                        packs[i]);
            }
            return;
        }
        /* Neighbouring threads take neighbouring elements, if the matrix is transposed too. */
        const bool goes_down = owk_abs(from.row_stride) < owk_abs(from.column_stride);
#pragma unroll 2
        for (int i = owk_thread(); i < Rows * TILE_COLUMNS; i += THREADS) {
            const int row = goes_down ? i % Rows : i / TILE_COLUMNS;
            const int column = goes_down ? i / Rows : i % TILE_COLUMNS;
            tile[row * PITCH<word> + column] =
                row < height && column < width
                    ? owk_load_aligned<word>(owk_entry(from, row, column))
                    : word{};
        }
    }

    static OWK_DEVICE bool warp_has_rows(range own) {
        return owk_warp() * WARP_ROWS < own.count(TILE_ROWS);
    }

    /* The dot products of the block's own rows of one operand with some rows of another. The own
     * rows take tiles from `first_tile` on, where `are_staged` says that an earlier call left them.
     */
    static OWK_DEVICE fragment dots(const tile_job &job, int own_operand, range own,
                                    int other_operand, range other, int first_tile,
                                    bool are_staged) {
        const int64_t depth = job.layout.operands[own_operand].columns;
        fragment sums = {};
#pragma unroll 1
        for (range columns = {0, depth}; columns.first < depth; columns.first += TILE_COLUMNS) {
            word *rows = own_tile(job.keeps_own ? first_tile++ : 0);
            __syncthreads();
            if (!(job.keeps_own && are_staged))
                stage<TILE_ROWS>(job, rows, own_operand, own, columns);
            stage<TILE_COLUMNS>(job, other_tile(), other_operand, other, columns);
            __syncthreads();
            if (warp_has_rows(own))
                Cores::add_dots(sums, rows + owk_warp() * WARP_ROWS * PITCH<word>, other_tile(),
                                columns.count(TILE_COLUMNS));
        }
        return sums;
    }

    /* Adds some rows of an operand, each under its column of `weights`, to a slab of sums. */
    static OWK_DEVICE void add_rows(const tile_job &job, fragment (&sums)[SLAB_TILES], range own,
                                    const fragment &weights, int operand, range other,
                                    range columns) {
#pragma unroll
        for (int t = 0; t < SLAB_TILES; t++, columns.first += TILE_COLUMNS) {
            if (columns.first >= columns.end)
                break;
            __syncthreads();
            stage<TILE_COLUMNS>(job, other_tile(), operand, other, columns);
            __syncthreads();
            if (warp_has_rows(own))
                Cores::add_weighted(sums[t], weights, other_tile(), other.count(TILE_COLUMNS));
        }
    }

    /* Rounds a fragment into a matrix, which has the cores' dtype or the compute type. It leaves
     * through shared memory, so that neighbouring threads write neighbouring elements. */
    static OWK_DEVICE void write(const fragment &values, owk_plane matrix, ow_dtype dtype,
                                 range rows, range columns) {
        constexpr int WIDE_PITCH = TILE_COLUMNS + 1;
        static_assert(TILE_ROWS * WIDE_PITCH * OWK_WIDTH <=
                      (OTHER_WORDS + OWN_WORDS) * sizeof(word));
        auto *tile = owk_dynamic_shared<owk_value>();
        __syncthreads();
#pragma unroll
        for (int i = 0; i < HELD; i++)
            tile[(thread_row() + row_of(i)) * WIDE_PITCH + thread_column() + column_of(i)] =
                values.at[i];
        __syncthreads();
        const int column = owk_thread() % TILE_COLUMNS;
        const int height = column < columns.count(TILE_COLUMNS) ? rows.count(TILE_ROWS) : 0;
#pragma unroll 1
        for (int row = owk_thread() / TILE_COLUMNS; row < height; row += THREADS / TILE_COLUMNS) {
            char *to = owk_entry(matrix, rows.first + row, columns.first + column);
            if (dtype == OWK_COMPUTE)
                owk_store_aligned(to, tile[row * WIDE_PITCH + column]);
            else
                owk_store_aligned(to, Cores::narrow(tile[row * WIDE_PITCH + column]));
        }
    }

    static OWK_DEVICE void write_slab(const fragment (&sums)[SLAB_TILES], owk_plane matrix,
                                      ow_dtype dtype, range rows, range columns) {
#pragma unroll
        for (int t = 0; t < SLAB_TILES; t++, columns.first += TILE_COLUMNS)
            if (columns.first < columns.end)
                write(sums[t], matrix, dtype, rows, columns);
    }
};

/* A tile of scores. Its rows are queries, unless the block owns keys. */
struct score_tile {
    int64_t item;
    range own, other;
    bool owns_keys;
};

/* term(address) reads an element of the mask. A hidden score may lie outside it, and so reads
 * `anywhere` instead: with no branch, all of the loads are in flight together. */
template <class Term>
OWK_DEVICE void add_mask(fragment &scores, owk_plane mask, const char *anywhere, Term term) {
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        const bool is_hidden = scores.at[i] == HIDDEN;
        const owk_value added =
            term(is_hidden ? anywhere : owk_entry(mask, row_of(i), column_of(i)));
        scores.at[i] = is_hidden || added == HIDDEN ? HIDDEN : scores.at[i] + added;
    }
}

/* Scales the dot products and masks them. Those past the last query or key are hidden too. */
template <class Cores>
OWK_DEVICE void finish_scores(const tile_job &job, const score_tile &tile, fragment &scores) {
    const owk_attention_layout &a = job.layout;
    int begin[2], end[2]; /* of the columns that each of the thread's rows sees, from its first */
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int64_t row = tile.own.first + thread_row() + 8 * half;
        const auto diagonal =
            static_cast<int>(owk_max(-1, owk_min(row - tile.other.first, TILE_COLUMNS)));
        int count = row < tile.own.end ? tile.other.count(TILE_COLUMNS) : 0;
        if (a.is_causal && !tile.owns_keys && diagonal < count)
            count = diagonal + 1;
        begin[half] = (a.is_causal && tile.owns_keys ? diagonal : 0) - thread_column();
        end[half] = count - thread_column();
    }
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        const bool is_seen = column_of(i) >= begin[half_of(i)] && column_of(i) < end[half_of(i)];
        scores.at[i] = is_seen ? scores.at[i] * job.scale : HIDDEN;
    }
    if (!a.operands[MASK].first.data)
        return;
    const owk_plane all = tile.owns_keys ? owk_transposed(matrix_of(a, MASK)) : matrix_of(a, MASK);
    const owk_plane mask =
        owk_submatrix(all, tile.own.first + thread_row(), tile.other.first + thread_column());
    if (a.operands[MASK].dtype == OW_BOOL)
        add_mask(scores, mask, all.data,
                 [](const char *at) { return *at ? owk_value{0} : HIDDEN; });
    else if (Cores::DTYPE == OWK_COMPUTE || a.operands[MASK].dtype == OWK_COMPUTE)
        add_mask(scores, mask, all.data,
                 [](const char *at) { return owk_load_aligned<owk_value>(at); });
    else
        add_mask(scores, mask, all.data, [](const char *at) {
            return Cores::widen(owk_load_aligned<typename Cores::word>(at));
        });
}

/* A bit for each of the thread's weights that dropout keeps. */
OWK_DEVICE unsigned draw_kept(const owk_attention_layout &a, const score_tile &tile) {
    const ow_generator_state state = owk_dropout_state(&a);
    unsigned kept = 0;
    owk_philox_block bits = {};
#pragma unroll 1
    for (int i = 0; i < HELD; i++) {
        const int64_t row = tile.own.first + thread_row() + row_of(i);
        const int64_t column = tile.other.first + thread_column() + column_of(i);
        const int64_t query = tile.owns_keys ? column : row, key = tile.owns_keys ? row : column;
        if (tile.owns_keys || i % 2 == 0) /* else it has the block of the key before */
            bits = owk_philox(state, owk_dropout_block(&a, tile.item, query, key));
        const uint32_t word = key & 2 ? (key & 1 ? bits.words[3] : bits.words[2])
                                      : (key & 1 ? bits.words[1] : bits.words[0]);
        kept |= unsigned{word >= a.dropout_threshold} << i;
    }
    return kept;
}

OWK_DEVICE void drop(const tile_job &job, unsigned kept, fragment &values) {
#pragma unroll
    for (int i = 0; i < HELD; i++)
        values.at[i] *= kept >> i & 1 ? job.kept_scale : 0;
}

/* Takes the block's number apart, from the fastest of its parts to the slowest. */
struct block_number {
    int64_t rest;

    OWK_DEVICE int64_t next(int64_t count) {
        const int64_t part = rest % count;
        rest /= count;
        return part;
    }
};

template <class Cores> tile_job tile_job_of(const owk_attention_layout &a, int64_t own_tiles) {
    constexpr int64_t SIZE = sizeof(typename Cores::word);
    tile_job job = {};
    job.layout = a;
    job.scale = static_cast<owk_value>(a.scale);
    job.kept_scale = static_cast<owk_value>(a.kept_scale);
    job.keeps_own = own_tiles <= Cores::MOST_OWN_TILES;
    job.own_tiles = job.keeps_own ? static_cast<int>(owk_max(own_tiles, 1)) : 1;
    for (int i = 0; i < OPERAND_COUNT; i++) {
        const owk_head_matrices &m = a.operands[i];
        int64_t steps =
            owk_skew_of(m.first.data) | m.first.row_stride | m.head_stride | m.columns * SIZE;
        for (int d = 0; d < a.batch_ndim; d++)
            steps |= m.batch_strides[d];
        job.packed_operands |=
            unsigned{m.first.column_stride == SIZE && steps % OWK_PACK_BYTES == 0} << i;
    }
    return job;
}

/* In as many grids as it takes. */
template <class Cores, class Job>
ow_status launch_tiles(ow_device device, void (*kernel)(Job), Job &job, int64_t blocks) {
    const int bytes = tiles_of<Cores>::shared_bytes(job.own_tiles);
    for (job.first_block = 0; job.first_block < blocks; job.first_block += INT32_MAX) {
        const int64_t grid = owk_min(blocks - job.first_block, INT32_MAX);
        OWK_TRY(owk_launch_shaped(device, kernel, {{grid, 1, 1}, THREADS, bytes}, job));
    }
    return OW_OK;
}

} // namespace
