/* A warp's share of attention: 16 rows of a tile, held in registers as tensor cores hold their
 * sums. Each four lanes have two rows, and each of those lanes two columns of every eight. */
#pragma once

#include "kernels/lib/cuda/storage.cuh"
#include "kernels/lib/cuda/warp.cuh"

namespace {

constexpr int WARP_ROWS = 16, QUAD = 4;
constexpr int TILE_COLUMNS = 256 / OWK_WIDTH;
constexpr int HELD = WARP_ROWS * TILE_COLUMNS / OWK_WARP;

struct fragment {
    owk_value at[HELD];
};

/* Where the first entry of a thread's fragment lies in its block's tile. */
OWK_DEVICE int thread_row() { return owk_warp() * WARP_ROWS + owk_lane() / QUAD; }
OWK_DEVICE int thread_column() { return owk_lane() % QUAD * 2; }

/* Which of the thread's two rows has entry i, and how far the entry lies from the first. */
OWK_DEVICE constexpr int half_of(int i) { return i / 2 % 2; }
OWK_DEVICE constexpr int row_of(int i) { return half_of(i) * 8; }
OWK_DEVICE constexpr int column_of(int i) { return i / 4 * 8 + i % 2; }

/* Tiles in shared memory hold elements as they are stored. A pack of padding after each row spreads
 * the rows over the banks. */
template <class Word> constexpr int PITCH = TILE_COLUMNS + OWK_PER_PACK<Word>;

/* The two products, of the compute type's own elements. Tiles are padded with zeros, so a count
 * only spares work. */
struct plain_cores : owk_storage_type<OWK_COMPUTE, OWK_WIDTH> {
    static constexpr int MOST_OWN_TILES = 2;

    /* Adds the dot product of each of the warp's `rows` with each row of `others`. */
    static OWK_DEVICE void add_dots(fragment &sums, const word *rows, const word *others,
                                    int depth) {
        using pack = owk_pack<owk_value>;
        const auto read = [](const word *at) {
            return owk_load_pack<pack>(reinterpret_cast<const char *>(at));
        };
        rows += owk_lane() / QUAD * PITCH<word>;
        others += thread_column() * PITCH<word>;
#pragma unroll 1
        for (int k = 0; k < depth; k += OWK_PER_PACK<word>) {
            const pack own[] = {read(rows + k), read(rows + 8 * PITCH<word> + k)};
#pragma unroll
            for (int i = 0; i < HELD; i++) {
                const pack other = read(others + column_of(i) * PITCH<word> + k);
#pragma unroll
                for (int e = 0; e < OWK_PER_PACK<word>; e++)
                    sums.at[i] = multiply_add(own[half_of(i)].at[e], other.at[e], sums.at[i]);
            }
        }
    }

    /* Adds the first `count` rows of `others`, each under its column of `weights`. */
    static OWK_DEVICE void add_weighted(fragment &sums, const fragment &weights, const word *others,
                                        int count) {
        using pair = owk_pack<owk_value, 2>;
        const int leader = owk_lane() / QUAD * QUAD;
#pragma unroll
        for (int first = 0; first < HELD; first += 4)
#pragma unroll 1
            for (int k = column_of(first); k < column_of(first) + 8 && k < count; k++) {
                const int holder = leader + k / 2 % QUAD;
                const owk_value weight[] = {
                    owk_shuffle(k % 2 ? weights.at[first + 1] : weights.at[first], holder),
                    owk_shuffle(k % 2 ? weights.at[first + 3] : weights.at[first + 2], holder)};
                const word *row = others + k * PITCH<word> + thread_column();
#pragma unroll
                for (int i = 0; i < HELD; i++) {
                    const pair other =
                        owk_load_pack<pair>(reinterpret_cast<const char *>(row + i / 4 * 8));
                    sums.at[i] = multiply_add(weight[half_of(i)], other.at[i % 2], sums.at[i]);
                }
            }
    }

    static OWK_DEVICE owk_value multiply_add(owk_value a, owk_value b, owk_value c) {
#ifdef __CUDA_ARCH__
        return fma(a, b, c);
#else
        return a * b + c;
#endif
    }
};

} // namespace
